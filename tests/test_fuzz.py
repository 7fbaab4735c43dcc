import fuzz
import pytest
from support import sweep


@sweep(300, sample=50)
@pytest.mark.parametrize("name", fuzz.TARGETS)
def test_only_purecrf_errors_come_out(name, seeds):
    # Were every case refused, or none, the mutations would be reaching too little.
    assert 0 < fuzz.fuzz(name, seeds) < len(seeds)
