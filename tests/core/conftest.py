import pytest
from known_answers import copied_core


@pytest.fixture(scope="module")
def crf():
    return copied_core()


@pytest.fixture(scope="module")
def small():
    return copied_core("pycrfsuite")
