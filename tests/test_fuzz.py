import fuzz
import pytest


@pytest.mark.parametrize("name", fuzz.TARGETS)
def test_only_purecrf_errors_come_out(name):
    # Were every case refused, or none, the mutations would be reaching too little.
    assert 0 < fuzz.fuzz(name, range(300)) < 300
