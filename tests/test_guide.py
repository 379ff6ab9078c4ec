"""The interactive guide in real Chromium, with its numbers held to the package's."""

import itertools
import random
import re
import runpy
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from browser import offline_page
from made_evidence import evidence_from, log_likelihood

from grayling import _align
from grayling.align.aligner import CpuAligner
from grayling.estimate import estimate
from grayling.estimate.estimators import Draws, converge, even_start, neural
from grayling.estimate.problem import arrange
from grayling.estimate.solver import CpuSolver, Method, Settings
from grayling.io.spool import Spool
from grayling.model.classes import take_classes
from grayling.model.tables import LEVELS, STRANDS, Model, target_table
from grayling.options import EstimateOptions
from grayling.place.rules import RULES
from grayling.place.survey import Survey
from grayling.reads import Lane
from grayling.reference.indexing import make_index
from grayling.reference.records import Reference, Transcript
from grayling.store.weights import read_weights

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
    placed = survey.subset()
    placed.fragments["hash"] = 4 << 20  # by which weights are rounded to the nearest, as the guide's are
    table.weigh(model, placed)
    scores = dict(zip(placed.placements["target"].tolist(), alignments, strict=True))
    classes = take_classes(table, 1)
    return {
        target: (scores[target], weight)
        for target, weight in zip(classes.targets.tolist(), classes.weights.tolist(), strict=True)
    }


def shown_placements(page):
    return {
        number: (int(row.locator(".score").inner_text()), weight)
        for number, row in enumerate(page.locator(".placement").all())
        if (weight := float(row.locator(".weight").inner_text()))
    }


def rounded(placed):
    return {target: (score, float(f"{weight:.2g}")) for target, (score, weight) in placed.items()}


def test_the_copied_tables_and_network_are_the_packages():
    assert (GUIDE / "package.js").read_text() == REFRESH["package_script"](), "run python docs/guide/refresh.py"


@pytest.mark.slow
def test_each_preset_read_shows_the_aligners_scores_and_weights(page, tables, tmp_path):
    kept = {}
    for name, read in page.evaluate("READS").items():
        page.get_by_role("button", name=name).click()
        shown = shown_placements(page)
        placed = package_placements(tables, read, tmp_path)
        assert placed and shown == rounded(placed)
        kept[name] = "".join(page.locator(".kept").all_inner_texts())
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
@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("", "no read yet"),
        (">only a header", "no read yet"),
        ("ACGT", "at least 29 bases to place a read, and this one has 4"),
        ("ACGT" * 50, "up to 180 bases"),
        ("ACG<img src=x onerror=alert(1)>", "“<” at position 4 is not a base"),
        (">a\nACGT\n>b\nACGT", "more than one FASTA record"),
        ("@a\nACGT\n+\nII", "one whole FASTQ record"),
    ],
)
def test_what_is_no_read_gets_a_message_and_no_answer(page, typed, message):
    page.fill("#read", typed)
    assert message in page.inner_text("#read-problem")
    assert (page.is_visible("#by-alignment"), page.locator("img, .covered").count()) == (False, 0)


@pytest.mark.slow
def test_a_pasted_read_is_used_whole(page, tables, tmp_path):
    """Only its bases past the first 100 tell long from paralog."""
    read = page.evaluate("TRANSCRIPTS.paralog")[20:170]
    page.fill("#read", "")
    page.keyboard.insert_text(read)
    assert page.inner_text("#by-kmers") == "The read counts for paralog alone."
    assert shown_placements(page) == rounded(package_placements(tables, read, tmp_path))


@pytest.mark.slow
def test_n_u_fasta_and_fastq_mean_what_they_mean_to_a_sequencer(page, tables, tmp_path):
    read = page.evaluate("READS")["A doubtful base"]
    qualities = "".join("I" if base.isupper() else "#" for base in read)
    unknown = f"{read[:50]}N{read[51:]}"
    forms = [
        (unknown, unknown, "An N"),
        (read.replace("T", "U").replace("t", "u"), read, "read as T"),
        (f">a cat gene\r\n{read[:40]}\r\n{read[40:]}\r\n", read, "header is not part"),
        (f"@tag\n{read.upper()}\n+\n{qualities}\n", read, "FASTQ"),
    ]
    for typed, meant, note in forms:
        page.fill("#read", typed)
        assert shown_placements(page) == rounded(package_placements(tables, meant, tmp_path)) != {}
        assert note in page.inner_text("#read-problem")
        assert page.locator("#placements .deletion").count() == 0


@pytest.mark.slow
def test_terms_are_explained_and_links_lead_somewhere(page):
    terms = {"reads", "transcript", "alignment", "k-mer", "equivalence class", "EM", "network", "nat"}
    assert terms <= set(page.locator("dfn").all_text_contents())
    links = [link.get_attribute("href") for link in page.locator("a").all()]
    inner = [link for link in links if link.startswith("#")]
    assert inner and all(page.locator(link).count() for link in inner)
    manual = {path.as_uri() for path in GUIDE.parent.rglob("*.md")}
    assert (GUIDE.parent / "index.md").as_uri() in set(links) - set(inner) <= manual


@pytest.mark.slow
def test_the_two_weights_under_a_read_say_which_is_which(page):
    page.get_by_role("button", name="A doubtful base").click()
    row = page.locator(".placement").first
    kept, weight = row.locator(".kept").inner_text(), row.locator(".weight").inner_text()
    assert kept != weight
    assert re.findall(r"Weight(.*): ([\d.]+)", row.inner_text()) == [(" by k-mers", kept), (" by alignment", weight)]


@pytest.mark.slow
def test_the_transcripts_are_drawn_with_the_reads_place(page):
    page.get_by_role("button", name="Splice junction").click()
    drawn = [
        [row.locator(f".{part}").count() for part in ("exon", "change", "covered")]
        for row in page.locator(".transcript").all()
    ]
    assert drawn == [[3, 0, 0], [2, 0, 2], [3, 2, 0]]
    first, second = (bar.bounding_box()["width"] for bar in page.locator(".covered").all())
    assert first / second == pytest.approx(40 / 20, rel=0.02)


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
def test_the_rule_that_is_given_for_em_gives_the_numbers_shown(page):
    rule = "in proportion to each one's count so far times its weight in that class"
    assert rule in page.inner_text("main") and rule in (GUIDE.parent / "reference/glossary.md").read_text("utf-8")
    reads, *weights, _, _, first, second = map(float, re.findall(r"\d+(?:\.\d+)?", page.inner_text("#worked")))
    assert [first, second] == pytest.approx(reads * np.array(weights) / sum(weights), abs=0.005)

    page.get_by_role("button", name="Mostly shared").click()
    reads = [int(field.input_value()) for field in page.locator("#classes input").all()]
    cells = page.locator("#classes td.number").all_inner_texts()
    weights = np.array([cell.replace("·", "0") for cell in cells], float).reshape(len(reads), -1)
    counts = np.array(shown_counts(page, "em"))
    for _ in range(3):
        counts = reads @ (counts * weights / (weights @ counts)[:, None])
        page.click("#step")
        assert shown_counts(page, "em") == pytest.approx(counts, abs=0.0051)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "reads", "best"),
    [
        ("One read decides", [1, 1_000_000], [1_000_001, 0]),
        ("Plain to see", [3, 1, 1_000_000], [750_003, 250_001]),
        ("Plain to see", [1_000_000, 1, 0], [1_000_000, 1]),
        ("Mostly shared", [1_000_000, 0, 1, 0, 0, 4], [800_004, 200_001, 0]),
    ],
)
def test_with_a_million_reads_the_optimum_is_split_as_the_unique_reads_are(page, name, reads, best):
    page.get_by_role("button", name=name).click()
    for field, count in zip(page.locator("#classes input").all(), reads, strict=True):
        field.fill(str(count))
    marks = page.locator("#em .track b").evaluate_all("marks => marks.map(mark => parseFloat(mark.style.left))")
    assert marks == pytest.approx(100 * np.array(best) / sum(best), abs=0.001)
    weights = np.array(page.evaluate("CASES")[name]["rows"])[:, 1:]
    at_the_start = reads @ np.log(weights @ best / (weights.mean(axis=1) * sum(best)) + (np.array(reads) == 0))
    assert float(page.inner_text("#em .gap").split()[0]) == pytest.approx(at_the_start, abs=0.001)
    assert (page.inner_text("#case-problem"), page.inner_text("#ties")[:3]) == ("", "Yes")
    left = page.locator("#chart").bounding_box()["x"]
    assert min(text.bounding_box()["x"] for text in page.locator("#chart text").all()) >= left


@pytest.mark.slow
def test_the_optimum_holds_for_every_mix_of_empty_tiny_and_huge_classes(page):
    """The tangent of a concave function bounds it. Here that is worked out in exact fractions."""
    for case in page.evaluate("CASES").values():
        mixes = itertools.product([0, 1, 1_000_000], repeat=len(case["rows"]))
        problems = [
            [{"reads": reads, "weights": row[1:]} for reads, row in zip(mix, case["rows"], strict=True) if reads]
            for mix in mixes
            if any(mix)
        ]
        for classes, found in zip(problems, page.evaluate("all => all.map(optimum)", problems), strict=True):
            reads = np.array([each["reads"] for each in classes], object)
            weights = np.array([list(map(Fraction, each["weights"])) for each in classes])
            counts = np.array(list(map(Fraction, found["counts"])))
            slopes = (reads / (weights @ counts)) @ weights
            assert min(counts) >= 0 and float(sum(counts)) == pytest.approx(sum(reads), abs=1e-5)
            assert max(slopes) * sum(counts) - sum(reads) < 1e-5 and found["doubt"] < 1e-5, classes


@pytest.mark.slow
def test_a_search_for_the_optimum_that_falls_short_says_so(page):
    page.evaluate("() => { newtonStep = (classes, counts) => counts; }")
    page.get_by_role("button", name="Plain to see").click()
    said = page.inner_text("#case-problem")
    page.reload()
    assert "optimum was not found" in said


@pytest.mark.slow
def test_a_count_that_the_reads_cannot_fix_has_no_mark(page):
    page.get_by_role("button", name="Cannot be told apart").click()
    assert [mark.is_visible() for mark in page.locator("#em .track b").all()] == [False, False, True]


@pytest.mark.slow
def test_stepping_and_editing_the_classes(page):
    page.get_by_role("button", name="Plain to see").click()
    page.click("#step")
    assert shown_counts(page, "em") == [145, 55]
    story = page.inner_text("#story")
    page.get_by_label("Reads in class 2").fill("0")
    assert shown_counts(page, "em") == [145, 45]
    assert "10 to 1" in story and "10 to 1" not in page.inner_text("#story")
    assert page.locator("#case-presets [aria-pressed=true]").count() == 0
    page.click("#back")
    assert shown_counts(page, "network") == [95, 95]
    page.get_by_label("Reads in class 3").fill("0")
    page.get_by_label("Reads in class 1").fill("25,000")
    assert shown_counts(page, "network") == [25_000, 0]
    page.click("#step")
    page.click("#reset")
    assert (page.inner_text("#story"), shown_counts(page, "em")) == (story, [100, 100])


@pytest.mark.slow
@pytest.mark.parametrize("typed", ["-5", "2.5", "1,5", "", "ten", "1000001", "0"])
def test_a_count_that_cannot_be_used_stays_as_typed_and_gets_a_message(page, typed):
    page.get_by_role("button", name="One read decides").click()
    page.get_by_label("Reads in class 1").fill("0")
    page.get_by_label("Reads in class 2").fill(typed)
    page.keyboard.press("Tab")
    assert page.get_by_label("Reads in class 2").input_value() == typed
    assert ("no reads" if typed == "0" else "class 2 must be a whole number") in page.inner_text("#case-problem")
    assert not page.is_visible("#em") and page.is_disabled("#run")


@pytest.mark.slow
def test_run_goes_to_the_end_and_a_sentence_says_who_got_closer(page):
    page.get_by_role("button", name="Mostly shared").click()
    page.click("#run")
    page.get_by_text("25 of 25 passes").wait_for()
    em, network = (float(page.inner_text(f"#{method} .gap").split()[0]) for method in ("em", "network"))
    assert network < em and page.inner_text("#run") == "Run"
    assert page.inner_text("#closer").startswith("After 25 passes, the network is closer")
    page.fill("#pass", "1")
    assert page.inner_text("#closer") == "After 1 pass, both are equally close."


@pytest.mark.slow
def test_the_splits_that_are_drawn_differ_and_are_equally_likely(page):
    tied = []
    for name, case in page.evaluate("CASES").items():
        page.get_by_role("button", name=name).click()
        titles = [part.get_attribute("title") for part in page.locator(".split span").all()]
        splits = np.array([title.rpartition(" ")[2] for title in titles], float).reshape(-1, len(case["names"]))
        if len(splits):
            tied.append(name)
            reads, weights = np.array(case["rows"])[:, 0], np.array(case["rows"])[:, 1:]
            assert np.ptp(np.log(splits @ weights.T / splits.sum(axis=1)[:, None]) @ reads) < 0.01
            assert np.ptp(splits[:, 0]) > 100 and splits[[0, -1]].min(axis=1).tolist() == [0, 0]
    assert tied == ["Cannot be told apart", "Two distant exons"]


@pytest.mark.slow
def test_after_the_browsers_back_the_fields_and_the_results_agree(page):
    page.get_by_role("button", name="Splice junction").click()
    page.get_by_role("button", name="Plain to see").click()
    page.get_by_label("Reads in class 1").fill("7")
    page.fill("#pass", "9")
    page.goto("data:text/html,elsewhere")
    page.go_back()
    reads = [int(field.input_value()) for field in page.locator("#classes input").all()]
    assert sum(shown_counts(page, "em")) == pytest.approx(sum(reads), abs=0.05)
    assert page.inner_text("#passes").split()[0] == page.input_value("#pass")
    aligned = page.locator(".alignment").first.locator("> span > :first-child").all_inner_texts()
    assert "".join(aligned) == page.input_value("#read")


@pytest.mark.slow
def test_on_a_phone_all_is_on_the_screen_and_the_charts_text_is_readable(page):
    page.get_by_role("button", name="Two distant exons").click()
    page.fill("#read", page.evaluate("TRANSCRIPTS.long"))
    page.set_viewport_size({"width": 390, "height": 800})
    page.evaluate("new Promise(requestAnimationFrame)")
    boxes = page.evaluate("[...document.querySelectorAll('main *')].map(each => each.getBoundingClientRect().right)")
    heights = [text.bounding_box()["height"] for text in page.locator("#chart text").all()]
    page.set_viewport_size({"width": 1200, "height": 900})
    assert max(boxes) <= 390 and min(heights) >= 12


@pytest.mark.slow
def test_the_network_splits_evenly_what_cannot_be_told_apart(page):
    page.get_by_role("button", name="Cannot be told apart").click()
    page.fill("#pass", page.get_attribute("#pass", "max"))
    assert shown_counts(page, "network")[0] == shown_counts(page, "network")[1] == pytest.approx(240, abs=5)
