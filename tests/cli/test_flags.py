import pytest

from purecrf.cli import main


@pytest.mark.parametrize(
    "line",
    [
        *(
            f"{name} -m a -m b"
            for name in ["tag", "eval -", "info", "vendor -o x.py", "bundle -o x"]
        ),
        "tag -o a -o b",
        "tag --encoding ascii --encoding=latin-1",
        "tag -v1 --verbose 2",
        "tag -pp",
        "tag --features f.py:a --features f.py:b",
        "convert a b --prune 1 --prune 2",
        "compare - --against a --against b",
        "eval - --min-token-accuracy 90 --min-token-accuracy 95",
    ],
)
def test_a_flag_that_cannot_repeat_is_an_error_when_repeated(line, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(line.split())
    assert "given twice" in capsys.readouterr().err


@pytest.mark.parametrize(("least", "status"), [("95%", 0), ("95", 0), ("96%", 3), ("0.5%", 0)])
def test_a_minimum_may_have_a_percent_sign(least, status, folder):
    assert main(["eval", "-m", "m.crfpp", "columns.txt", "--min-token-accuracy", least]) == status
