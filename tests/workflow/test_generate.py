import re

import jsonschema
import pytest
import yaml
from describe_config import commented_config, generated_files, json_schema
from whole_runs import succeed
from workflow_runs import CHECKOUT

from grayling.workflow.config import Config


def test_the_checkout_holds_what_the_model_generates():
    for name, text in generated_files(CHECKOUT).items():
        assert (CHECKOUT / name).read_text() == text, f"{name} is stale: run make docs"


def test_init_writes_the_config_without_the_examples_truth(tmp_path):
    succeed("init", tmp_path)
    assert (tmp_path / "config" / "config.yaml").read_text() == commented_config()


def test_commented_keys_show_their_defaults():
    uncommented = re.sub(r"# (\w+:( \S+)?)$", r"\1", commented_config(), flags=re.MULTILINE)
    everything, as_written = yaml.safe_load(uncommented), yaml.safe_load(commented_config())
    assert set(everything["align"]) == set(Config.model_fields["align"].annotation.model_fields)
    assert Config.model_validate(everything) == Config.model_validate(as_written)


def test_the_schema_takes_the_shipped_config_and_refuses_an_unknown_key():
    config = yaml.safe_load((CHECKOUT / "config" / "config.yaml").read_text())
    jsonschema.validate(config, json_schema())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(config | {"reference": {"fasta": "t.fa"}}, json_schema())
