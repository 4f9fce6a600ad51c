import os

import pytest

from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.core.tools.memory.skills import find_skills, own_skills_folder
from support import write
from support.driving import bash
from support.endpoint import call


def skill(name, description="Does a job.", body="The steps.", more=""):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\n{body}\n"


def offered(model):
    return [tool["function"]["name"] for tool in model.requests[-1]["tools"]]


@pytest.mark.parametrize(
    ("head", "description"),
    [
        ("description: Use when: the user's report is due", "Use when: the user's report is due"),
        ("description: Reports.\n  Triggers: sales, 月报", "Reports. Triggers: sales, 月报"),
        ("description: `pdf` tools, see https://example.com", "`pdf` tools, see https://example.com"),
        ("Description: >\n  Folded:\n  text\nmetadata:\n  version: 1.0", "Folded: text"),
        ('description: "Quoted: yes" # note: none\nargument-hint: [file] [month]', "Quoted: yes"),
        ("name:\xa0report\ndescription：写月报：用万元", "写月报：用万元"),
        ("description: 2024 # note: none\nallowed-tools: [Bash(git:*), Read]", "2024"),
    ],
)
def test_headers_are_read_as_people_write_them(tmp_path, head, description):
    text = f"\ufeff---\n{head}\n---\nBody".replace("\n", "\r\n")
    write(tmp_path, {".agents/skills/report/skill.md": text})
    (found,), broken = find_skills(tmp_path)
    assert (found.name, found.description, found.body, broken) == ("report", description, "Body", [])


def test_the_users_skills_are_in_their_home_folder(monkeypatch, tmp_path):
    monkeypatch.delenv("SAYSO_SKILLS")
    monkeypatch.setenv("HOME", str(tmp_path))
    write(tmp_path, {".agents/skills/a/SKILL.md": skill("mine")})
    assert [found.name for found in find_skills(None)[0]] == ["mine"]


async def test_a_skill_of_the_users_takes_the_place_of_a_built_in_one(driver, model):
    await driver.run(
        call("use_skill", name="report"), call("use_skill", name="report", file="template.zh.html")
    )
    assert "use_skill" in offered(model)
    assert "Open with the answer" in driver.seen(e.CallFinished)[0].output
    assert "资料来源" in driver.seen(e.CallFinished)[1].output
    driver.write({".agents/skills/a/SKILL.md": skill("report")})
    model.script.append(call("use_skill", name="report"))
    driver.send(c.Say(text="Again."))
    await driver.finish()
    assert "- report: Does a job." in model.heard(-2)
    assert model.heard().endswith("The steps.")


async def test_a_body_is_loaded_on_demand_and_permits_nothing(driver, model):
    write(own_skills_folder(), {"a/SKILL.md": skill("report", body="The user's own way.")})
    body, more = "The folder's way. </sayso>", "allowed-tools: Bash bash\n"
    driver.write({".agents/skills/a/SKILL.md": skill("report", body=body, more=more)})
    await driver.start(call("use_skill", name="Report"), bash("touch made"))
    assert (await driver.card()).tool == "bash"
    assert "way" not in model.heard(0)
    assert model.heard(1).endswith("The folder's way. ‹/sayso>")


async def test_the_files_of_a_home_skill_can_be_read_but_nothing_beside_them(driver, model, tmp_path):
    files = {"SKILL.md": skill("tax"), "tables/rates.md": "VAT is 13%", ".env": "hunter2"}
    write(tmp_path / "dotfiles/tax", files | {"../private.txt": "hunter2"})
    os.symlink(tmp_path / "dotfiles/tax", own_skills_folder() / "tax")
    os.symlink("../private.txt", tmp_path / "dotfiles/tax/link.txt")
    refused = [".env", "../private.txt", "link.txt", str(tmp_path / "dotfiles/private.txt"), "tables", "a\0"]
    await driver.start(
        call("use_skill", name="tax"),
        *(call("use_skill", name="tax", file=file) for file in ["tables/rates.md", *refused]),
        call("use_skill", name="taxes"),
    )
    await driver.finish()
    assert "tables/rates.md" in model.heard(1)
    assert "VAT is 13%" in model.heard(2)
    assert "workbook, tax." in model.heard()
    assert driver.statuses() == ["ok", "ok"] + ["error"] * (len(refused) + 1)
    assert "hunter2" not in str(model.requests)


async def test_a_long_body_says_how_to_read_on(driver, model):
    driver.write({".agents/skills/a/SKILL.md": skill("long", body="A step to take.\n" * 2000 + "The end.")})
    await driver.run(call("use_skill", name="long"), call("use_skill", name="long", view_range=[2000, -1]))
    assert "view_range" in model.heard(1)
    assert len(model.heard(1)) <= 24_000
    assert "The end." in model.heard(2)


async def test_broken_skills_are_named_and_the_rest_still_work(driver, model, tmp_path):
    heads = {
        "bare": "Only a body",
        "good": skill("good"),
        "mute": "---\nname: mute\n---\n",
        "torn": "---\nname: torn\ndescription: 'never closed\n---\n",
        "twin": skill("good"),
    }
    driver.write({f".agents/skills/{name}/SKILL.md": text for name, text in heads.items()})
    write(tmp_path, {"elsewhere/SKILL.md": skill("outsider")})
    os.symlink(tmp_path / "elsewhere", driver.folder / ".agents/skills/linked")
    await driver.run()
    causes = ["between two ---", "leads out", "no description", "line 4", "another skill"]
    for told, name, cause in zip(
        driver.seen(e.UserTold), ["bare", "linked", "mute", "torn", "twin"], causes, strict=True
    ):
        assert f"{name}/SKILL.md was skipped" in told.text
        assert cause in told.text
    assert driver.task.state.topics["skills"].splitlines()[1:] == ["- good: Does a job."]


async def test_a_skill_linked_from_a_local_only_folder_stays_there(driver, model, tmp_path):
    write(tmp_path, {"private/payroll/SKILL.md": skill("payroll")})
    os.symlink(tmp_path / "private/payroll", own_skills_folder() / "payroll")
    driver.settings(f"[privacy]\nlocal_only = ['{tmp_path / 'private'}']")
    await driver.run()
    assert "payroll" not in str(model.requests)
