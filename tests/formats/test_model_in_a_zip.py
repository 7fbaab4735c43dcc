import zipfile

import pytest
from support import FIXTURES, output

import purecrf

MODEL = FIXTURES / "chunks.crfsuite"


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_LZMA])
def test_a_zip_may_be_replaced_while_the_process_runs(method, tmp_path):
    for padding in "", "x" * 999:
        with zipfile.ZipFile(tmp_path / "a.zip", "w", method) as archive:
            archive.writestr(f"first{padding[:99]}", padding)
            archive.write(MODEL, "lib/m")
        assert purecrf.load(tmp_path / "a.zip/lib/m") == purecrf.load(MODEL)
    assert b"CRFsuite" in output("info", tmp_path / "a.zip/lib/m")
    with pytest.raises(FileNotFoundError):
        purecrf.load(tmp_path / "a.zip/lib/other")


def test_a_damaged_zip_is_a_model_error(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(MODEL, "m")
    data = (tmp_path / "a.zip").read_bytes()
    (tmp_path / "a.zip").write_bytes(data[:50] + bytes(50) + data[100:])
    with pytest.raises(purecrf.ModelError, match="cannot read m"):
        purecrf.load(tmp_path / "a.zip/m")
