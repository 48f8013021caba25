from importlib.metadata import version

import illusionlab
from illusionlab.observers.provenance import Provenance


def test_no_folder_is_recorded():
    record = {"model": "/home/ada/models/cifar", "revision": "ab12"}
    assert Provenance.recorded("distilled:/home/ada/snake.npz", record, 4.0).to_json() == {
        "observer": "distilled:snake.npz",
        "model": "cifar",
        "revision": "ab12",
        "degrees": 4.0,
        "version": version("illusionlab"),
    }


def test_a_run_knows_the_model_that_its_observer_imitates():
    found = illusionlab.search(
        "simultaneous-contrast", observer="instant", optimizer="random", budget=8, degrees=5
    )
    said = found.record.provenance
    assert (said.observer, said.degrees, said.version) == ("instant", 5, version("illusionlab"))
    assert (said.model, said.revision) == (found.settings["model"], found.settings["revision"])
    assert "/" in said.model
