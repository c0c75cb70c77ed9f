"""kind = "mujoco": a repository that holds only MJCF files."""

import pytest
from python_project import rl_python, write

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
    rows = repo.compare("--threshold=25", status=1, all_reached=False)
    assert repo.verdicts() == {"robots/left.xml": "regression", "robots/right.xml": "ok"}
    assert rows["robots/left.xml"]["first_difference"] == {"step": 1, "field": "qpos"}


def suite(repo, pattern):
    repo.suite("mujoco", rl_python())
    with (repo.path / "rlbench.toml").open("a") as file:
        print(f"models = ['{pattern}']", file=file)


def test_a_smaller_timestep_behind_the_repositorys_name_is_a_loss_that_names_it(repo):
    suite(repo, "robots/left.xml")
    arm = (ARM % ("left", 1)).replace("parts/", f"../../{repo.path.name}/robots/parts/")
    for timestep in (0.004, 0.001):
        option = f'<mujocoinclude><option timestep="{timestep}"/></mujocoinclude>'
        write(repo, {"robots/left.xml": arm, "robots/parts/left.xml": option})
        repo.commit()
    repo.compare("--threshold=25", status=1)
    assert "its timestep went from 0.004 to 0.001" in repo.printed.stdout
    assert "simulated seconds/s" in (repo.output / "report.md").read_text()


def test_a_part_is_a_model_only_if_it_loads_and_moves_alone(repo):
    suite(repo, "**/*.xml")
    body = "<mujoco><worldbody><body>%s</body></worldbody>%s</mujoco>"
    files = {
        "scene.xml": '<mujoco><include file="ball.xml"/><include file="hand.xml"/></mujoco>',
        "ball.xml": body % ('<joint name="j"/><geom size="1"/>', ""),
        "hand.xml": body % ("", '<actuator><motor joint="j"/></actuator>'),
        "assets.xml": "<mujoco><asset/></mujoco>",
        "package.xml": "<package><body/></package>",
    }
    write(repo, files)
    listed = repo.rlbench("list").stdout.split()
    assert listed == ["ball.xml", "robots/left.xml", "robots/right.xml", "scene.xml"]


def test_bad_xml_and_a_diverged_simulation_fail_with_mujocos_message(repo):
    write(
        repo,
        {"robots/parts/left.xml": OPTIONS % "RK5", "robots/right.xml": ARM % ("right", "1e30")},
    )
    suite(repo, "robots/*.xml")
    repo.commit()
    rows = repo.compare(status=1)
    assert set(repo.verdicts().values()) == {"failed"}
    assert "RK5" in rows["robots/left.xml"]["reason"]
    assert "diverged" in rows["robots/right.xml"]["reason"]
    assert "QACC" in rows["robots/right.xml"]["reason"]
