import pytest

from tests.robustness.support import create_sample_project


@pytest.fixture
def project(tmp_path):
    return create_sample_project(tmp_path)
