"""The interactive guide in real Chromium, with its numbers held to the package's."""

import random
import runpy
from pathlib import Path

import numpy as np
import pytest
from browser import offline_page
from made_evidence import evidence_from, log_likelihood

from grayling import _align
from grayling.align.aligner import CpuAligner
from grayling.align.classes import take_classes
from grayling.align.model import LEVELS, STRANDS, Model, target_table
from grayling.align.rules import RULES
from grayling.align.spool import Spool
from grayling.align.survey import Survey
from grayling.estimate import estimate
from grayling.estimate.estimators import Draws, converge, even_start, neural
from grayling.estimate.problem import arrange
from grayling.estimate.solver import CpuSolver, Method, Settings
from grayling.formats.weights import read_weights
from grayling.indexing import make_index
from grayling.options import EstimateOptions
from grayling.reads import Lane
from grayling.reference import Reference, Transcript

GUIDE = Path(__file__).resolve().parents[1] / "docs" / "guide"
REFRESH = runpy.run_path(str(GUIDE / "refresh.py"))


@pytest.fixture(scope="module")
def page():
    with offline_page(GUIDE / "index.html") as opened:
        yield opened


@pytest.fixture(scope="module")
def tables(page):
    transcripts = page.evaluate("TRANSCRIPTS")
    return make_index(
        Reference([Transcript(name, None, None, text.encode()) for name, text in transcripts.items()])
    ).tables


def package_placements(tables, read, folder):
    """The aligner's score and weight for each transcript that gets a weight, under the model that it starts from."""
    qualities = "".join(chr(33 + REFRESH["READ_QUALITIES"]["high" if base.isupper() else "low"]) for base in read)
    (folder / "read.fq").write_text(f"@read\n{read}\n+\n{qualities}\n")
    alignments = []
    aligner = CpuAligner(alignment_sinks=[lambda *sunk: alignments.extend(sunk[-1]["score"].ravel().tolist())])
    targets = target_table(tables, with_unspliced=False)
    model = Model(
        tables.text,
        targets,
        LEVELS.index("full"),
        STRANDS["forward"],
        np.zeros(len(targets), np.int32),
        REFRESH["unlearned_edit_terms"](),
    )
    table = _align.ClassTable(len(targets))
    with Spool() as spool:
        survey = Survey(spool, tables)
        aligner.place(tables, [Lane(folder / "read.fq")], RULES["full"], survey, lambda *_: None)
        aligner.weigh(model, spool, table)
    scores = dict(zip(survey.subset().placements["target"].tolist(), alignments, strict=True))
    classes, _ = take_classes(table, 1)
    return {
        target: (scores[target], weight)
        for target, weight in zip(classes.targets.tolist(), classes.weights.tolist(), strict=True)
    }


def test_the_copied_tables_and_network_are_the_packages():
    assert (GUIDE / "package.js").read_text() == REFRESH["package_script"](), "run python docs/guide/refresh.py"


@pytest.mark.slow
def test_each_preset_read_shows_the_aligners_scores_and_weights(page, tables, tmp_path):
    kept = {}
    for name, read in page.evaluate("READS").items():
        page.get_by_role("button", name=name).click()
        rows = zip(page.locator("td.score").all_inner_texts(), page.locator("td.weight").all_inner_texts(), strict=True)
        shown = {
            number: (int(score), float(weight)) for number, (score, weight) in enumerate(rows) if weight[0].isdigit()
        }
        placed = package_placements(tables, read, tmp_path)
        assert placed and shown == {
            target: (score, float(f"{weight:.2g}")) for target, (score, weight) in placed.items()
        }
        kept[name] = "".join(page.locator("td.kept").all_inner_texts())
    assert kept == {
        "Shared exon": "111",
        "Splice junction": "010",
        "A sure base": "001",
        "A doubtful base": "001",
        "Conflicting k-mers": "000",
        "A deletion": "000",
    }


@pytest.mark.slow
def test_edited_reads_get_the_aligners_scores_and_weights(page, tables, tmp_path):
    """The page searches exhaustively, so the aligner never scores higher, and agrees wherever its shortcuts hold."""
    chance, transcripts, agreed = random.Random(1), list(page.evaluate("TRANSCRIPTS").values()), []
    for _ in range(100):
        transcript = chance.choice(transcripts)
        start = chance.randrange(len(transcript) - 70)
        read = transcript[start : start + 70]
        for _ in range(chance.randint(1, 2)):
            at, letters = chance.randrange(len(read)), chance.choices("ACGTacgt", k=chance.choice([0, 1, 1, 1, 1, 2]))
            read = read[:at] + "".join(letters) + read[at + 1 :]
        results = page.evaluate(
            "read => weigh(read, Object.values(TRANSCRIPTS)).map(({columns, ...rest}) => rest)", read
        )
        if any("weight" in result and result["shared"] < tables.seed_length for result in results):
            continue  # such a seed is found only if the index samples it, as the page says
        weighed = {
            number: pytest.approx((each["score"], each["weight"]))
            for number, each in enumerate(results)
            if "weight" in each
        }
        placed = package_placements(tables, read, tmp_path)
        assert all(score <= results[target]["score"] for target, (score, _) in placed.items()), read
        agreed.append(placed == weighed)
    assert len(agreed) > 80 and np.mean(agreed) > 0.85


@pytest.mark.slow
@pytest.mark.parametrize("typed", ["", "ACGT", "<img src=x onerror=alert(1)>"])
def test_what_is_no_read_is_not_assigned_and_stays_text(page, typed):
    page.fill("#read", typed)
    assert page.inner_text("#by-alignment") == "The read is not assigned."
    assert bool(page.inner_text("#read-problem")) == typed.startswith("<")
    assert page.locator("img").count() == 0


def shown_counts(page, method):
    return list(map(float, page.locator(f"#{method} .number").all_inner_texts()))


@pytest.mark.slow
def test_each_preset_case_shows_the_packages_em_and_network(page):
    for name, case in page.evaluate("CASES").items():
        rows = [
            ({target: each for target, each in enumerate(weights) if each}, reads) for reads, *weights in case["rows"]
        ]
        evidence = evidence_from(rows)
        solver = CpuSolver(arrange(evidence, 1), 1)
        samples = Draws.observed(solver)
        best = log_likelihood(evidence, estimate(evidence, EstimateOptions(estimator="em")).counts)
        page.get_by_role("button", name=name).click()
        for passes in (1, 2, 6, int(page.get_attribute("#pass", "max"))):
            page.fill("#pass", str(passes))
            solutions = {
                "em": converge(solver, Settings(Method.PLAIN_EM, passes), samples, even_start(solver, samples)),
                "network": neural(solver, samples, read_weights(), passes),
            }
            for method, solution in solutions.items():
                counts = solver.problem.for_all_targets(solution.counts[0])
                # The package's network computes in float32 with quick logarithms, and the page's in float64.
                slack = 0.0051 if method == "em" else 1e-3 * counts.sum()
                assert shown_counts(page, method) == pytest.approx(counts, abs=slack), (name, method, passes)
                gap = float(page.inner_text(f"#{method} .gap").split()[0])
                assert gap == pytest.approx(best - log_likelihood(evidence, counts), rel=0.02, abs=0.005)
        answer = estimate(evidence, EstimateOptions(estimator="neural")).counts
        assert shown_counts(page, "network") == pytest.approx(answer, abs=1e-3 * answer.sum())


@pytest.mark.slow
def test_stepping_and_editing_the_classes(page):
    page.get_by_role("button", name="Plain to see").click()
    page.click("#step")
    assert shown_counts(page, "em") == [145, 55]
    page.get_by_label("Reads in class 2").fill("-5")
    page.keyboard.press("Tab")
    assert shown_counts(page, "em") == [145, 46]
    page.click("#back")
    assert shown_counts(page, "network") == [95.5, 95.5]


@pytest.mark.slow
def test_the_network_splits_evenly_what_cannot_be_told_apart(page):
    page.get_by_role("button", name="Cannot be told apart").click()
    page.fill("#pass", page.get_attribute("#pass", "max"))
    assert shown_counts(page, "network")[0] == shown_counts(page, "network")[1] == pytest.approx(240, abs=5)
