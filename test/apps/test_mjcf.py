"""kind = "mujoco": a repository that holds only MJCF files."""

import pytest
from python_project import write

ARM = """
    <mujoco><include file="parts/%s.xml"/><worldbody><geom type="plane" size="5 5 1"/>
      <body pos="0 0 1"><joint name="a" axis="0 1 0" damping="1"/><geom size=".1" pos=".3 0 0"/>
        <body pos=".6 0 0"><joint type="ball" damping="1"/><geom size=".1" pos=".3 0 0"/></body>
      </body></worldbody><actuator><motor joint="a" gear="%s"/></actuator></mujoco>
    """
OPTIONS = '<mujocoinclude><option integrator="%s"/></mujocoinclude>'


@pytest.fixture(autouse=True)
def robots(repo):
    for name in ("left", "right"):
        write(
            repo,
            {f"robots/{name}.xml": ARM % (name, 1), f"robots/parts/{name}.xml": OPTIONS % "Euler"},
        )
    repo.commit()


def test_another_integrator_in_an_included_file_is_flagged_for_that_model_alone(repo):
    write(repo, {"robots/parts/left.xml": OPTIONS % "RK4"})
    repo.commit()
    repo.rlbench("init")
    repo.compare("--threshold=25", status=1)
    assert repo.verdicts() == {"robots/left.xml": "regression", "robots/right.xml": "ok"}


def test_bad_xml_and_a_diverged_simulation_fail_with_mujocos_message(repo):
    write(
        repo,
        {"robots/parts/left.xml": OPTIONS % "RK5", "robots/right.xml": ARM % ("right", "1e30")},
    )
    repo.write(
        "rlbench.toml", '[[suite]]\nname = "a"\nkind = "mujoco"\nmodels = ["robots/*.xml"]\n'
    )
    repo.commit()
    rows = repo.compare(status=1)
    assert set(repo.verdicts().values()) == {"failed"}
    assert "RK5" in rows["robots/left.xml"]["reason"]
    assert "diverged" in rows["robots/right.xml"]["reason"]
    assert "QACC" in rows["robots/right.xml"]["reason"]
