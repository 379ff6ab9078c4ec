"""Looking up a gene, in a browser."""

import numpy as np
import pytest
from browser import offline_page
from made_samples import made_study
from report.made_pages import center, look_up, marked, printed, sixty_samples, written

pytestmark = pytest.mark.slow


def test_a_gene_is_found_by_symbol_or_identifier_with_its_counts_by_group(small):
    counts = np.array([sample.counts[7] for sample in made_study(13)[:-1]])
    means = f"control {int(counts[0::2].mean() + 0.5):,}; treated {int(counts[1::2].mean() + 0.5):,}."
    with offline_page(small) as page:
        for typed, answer in ("sym7", means), ("YM29", "Did you mean SYM29 "), ("ensg00007", means):
            look_up(page, typed, answer)
        assert page.locator("#lookup [data-sample]").count() == 12


def test_a_misspelled_gene_is_suggested_and_taken_by_enter_or_a_click(small):
    with offline_page(small) as page:
        for typed, meant in ("ERFFI1", "ERRFI1"), ("ERRF1", "ERRFI1"), ("gene 7", "gene7"), ("tp35", "TP53"):
            look_up(page, typed, f"“{typed}”. Did you mean {meant} (")
            assert page.locator("#result").is_hidden()
            page.press("#gene", "Enter")
            page.locator("#answer b", has_text=meant).wait_for()
            assert page.input_value("#gene") == meant and page.locator("#counts").is_visible()
        look_up(page, "gene 7", "Did you mean")
        page.get_by_role("button", name="gene17").click()
        assert page.inner_text("#answer b") == "gene17 (ENSG00204.3)"
        look_up(page, "qqqq", "The reference has no name like “qqqq”.")
        assert page.locator("#answer button").count() == 0


def test_each_gene_of_one_symbol_can_be_chosen(small):
    with offline_page(small) as page:
        look_up(page, "twin", "TWIN (ENSG00206.3). Mean")
        page.get_by_role("button", name="TWIN (ENSG00207.3)").click()
        page.locator("#answer b", has_text="ENSG00207.3").wait_for()
        assert page.input_value("#gene") == "ENSG00207.3"


def test_results_without_symbols_say_so(tmp_path):
    with offline_page(written(tmp_path, made_study(3), [(f"g{at}", "") for at in range(300)])) as page:
        look_up(page, "ERRFI1", "no name like")
        assert "no symbols" in page.inner_text("#answer")


def test_the_counts_of_sixty_samples_are_a_table_on_the_screen_and_on_paper(sixty, tmp_path):
    rows = {
        f"{each.name} {each.columns['condition']} {each.counts[7]:,.0f} "
        f"{1e6 * float(each.counts[7]) / float(each.counts.sum()):,.1f}"
        for each in sixty_samples()[:-1]
    }
    with offline_page(sixty) as page:
        look_up(page, "SYM7", "Mean fragments")
        assert {" ".join(row.split()) for row in page.locator("#counts tbody").all_inner_texts()} == rows
        page.locator("#counts").get_by_role("button", name="Fragments").click()
        counts = [int(cell.replace(",", "")) for cell in page.locator("#counts td:nth-child(3)").all_inner_texts()]
        assert counts == sorted(counts)
        page.locator("#counts").get_by_role("button", name="patient_33").click()
        assert marked(page) == ["patient_33"] and page.text_content("#lookup .marked") == "patient_33"
        paper = "\n".join(printed(page, tmp_path)).partition("SYM7 (ENSG00007.3)")[2]
    assert rows <= set(paper.splitlines()) and "counts per million" in " ".join(paper.split())


def test_a_genes_points_stand_at_their_counts_per_million_in_each_grouping(small):
    with offline_page(small) as page:
        for typed, row, grouping in ("SYM7", 7, "condition"), ("TP53", 202, "sample"):
            page.select_option("#grouping", label=grouping)
            look_up(page, typed, f"{typed} (")
            center(page.locator("#lookup"))
            ticks = page.locator("#lookup .ytick").all()
            heights = [center(tick.locator("use"))[1] for tick in ticks]
            values = [float(tick.text_content().replace(",", "")) for tick in ticks]
            for sample in made_study(13)[:-1]:
                _, height = center(page.locator(f"#lookup [data-sample={sample.name}]"))
                read = np.interp(height, heights[::-1], values[::-1])
                assert read == pytest.approx(1e6 * sample.counts[row] / sample.counts.sum(), abs=values[-1] / 200)
