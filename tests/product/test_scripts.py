"""A locked script as a test. The data are made up."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
import yaml

from planlock import PlanlockError
from product.test_docs import DOCS, blocks
from support import statuses

[(_, PLAN)] = blocks(DOCS / "scripts.md", "yaml")
SEM, MICE, PIPELINE = (text for _, text in blocks(DOCS / "scripts.md", "r", "python"))
WRITES = "import sys\nopen(sys.argv[2], 'w').write({!r})\n"
RESULT = "term,estimate,p.value\nindirect,0.4,0.01\n"


def answers():
    random = np.random.default_rng(3)
    yield "person,framed,trust,support"
    for person in range(200):
        trust = person % 2 + random.normal()
        support = f"{0.6 * trust + 0.7 * (person % 2) + random.normal():.2f}" if person % 20 else ""
        yield f"{person},{person % 2},{trust:.2f},{support}"


def locked(repo, source, file="fit.py", program=sys.executable, **options):
    plan = yaml.safe_load(PLAN)
    plan["hypotheses"]["H1"]["test"] |= {"command": [program, file], "code": [file], **options}
    repo.write(file, source)
    repo.lock(yaml.safe_dump(plan))
    repo.write("data/answers.csv", "\n".join(answers()))
    return repo.study


def has_r(package):
    command = ["Rscript", "-e", f"stopifnot(nzchar(system.file(package = '{package}')))"]
    return shutil.which("Rscript") and not subprocess.run(command, capture_output=True, check=False).returncode


@pytest.mark.parametrize(
    ("source", "package", "terms"),
    [(SEM, "lavaan", ["indirect"]), (MICE, "mice", ["framed"]), (PIPELINE, None, {"r2": "level"})],
    ids=["lavaan", "mice", "scikit-learn"],
)
def test_a_recipe_goes_from_the_lock_to_a_clone(repo, tmp_path, source, package, terms):
    if package and not has_r(package):
        pytest.skip(f"R with {package} is not installed")
    study = locked(repo, source, *(("fit.R", "Rscript") if package else ()), terms=terms)
    repo.commit()
    results = study.run()
    assert (results.status, results.supported) == ("as_planned", True)
    study.report()
    assert results.comparisons[0].details["code"].popitem()[1][:12] in repo.read("reports/study/appendix.md")
    repo.commit()
    subprocess.run(["git", "clone", "--quiet", repo.root, tmp_path / "reviewer"], check=True)
    clone = type(study)(tmp_path / "reviewer/study.yaml")
    assert statuses(clone.verify())["results"] == "unverifiable"
    assert set(statuses(clone.verify(trust_code=True)).values()) == {"passed"}


@pytest.mark.filterwarnings("ignore:The scripts' log")
@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("raise SystemExit(3)", "exited with 3"),
        ("import time\ntime.sleep(60)", "time limit"),
        ("while True:\n    print('x' * 10**6)", "wrote more than"),
        ("", "wrote no table"),
        (WRITES.format(""), "no CSV table"),
        (WRITES.format('\0\xff,\n"'), "columns term and estimate"),
        (WRITES.format(RESULT + "indirect,1,1"), "several rows"),
        (WRITES.format(RESULT.replace("0.01", "NaN")), "not a number"),
        (WRITES.format(RESULT.replace("0.4", "Inf")), "no finite estimate"),
        (WRITES.format(RESULT.replace("0.01", "NA")), "no criterion"),
    ],
)
def test_a_script_that_fails_is_recorded_with_its_cause(repo, source, reason):
    results = locked(repo, source, timeout=0.5 if "sleep" in source else 60).run()
    assert (results.comparisons[0].verdict, results.counts.total) == ("not_computed", 1)
    assert reason in results.comparisons[0].reason
    assert repo.read(".planlock/.logs/study/scripts.log")


def test_each_result_of_an_unseeded_script_is_counted(repo):
    source = "import random\n" + WRITES.format(RESULT).replace("0.01\\n'", "' + str(random.random())")
    study = locked(repo, source)
    assert [study.run().counts.total for _ in range(3)] == [1, 2, 3]


def test_a_missing_package_accuses_nobody(repo, tmp_path):
    (tmp_path / "package").touch()
    study = locked(repo, f"open({str(tmp_path / 'package')!r})\n" + WRITES.format(RESULT))
    study.run()
    (tmp_path / "package").unlink()
    assert statuses(study.verify(trust_code=True))["results"] == "unverifiable"


def test_a_statistic_runs_its_listed_helpers_as_they_are_now(repo):
    plan = yaml.safe_load(PLAN) | {"resampling": {"draws": 199}}
    plan["data"]["missing"] = "drop"
    test = plan["hypotheses"]["H1"]["test"] = {"name": "bootstrap", "statistic": "metric.py:level"}
    repo.write("metric.py", "from parts.scale import SCALE\ndef level(y):\n    return SCALE + y.mean()\n")
    repo.write("parts/scale.py", "SCALE = 1\n")
    with pytest.raises(PlanlockError, match=r"imports parts/scale\.py"):
        repo.lock(yaml.safe_dump(plan))
    test["code"] = ["parts/scale.py"]
    repo.lock(yaml.safe_dump(plan))
    repo.write("data/answers.csv", "\n".join(answers()))
    first = repo.study.run().comparisons[0].estimate.value
    repo.write("parts/scale.py", "SCALE = 3\n")
    results = repo.study.run()
    assert (results.comparisons[0].estimate.value, results.counts.total) == (pytest.approx(first + 2), 2)
