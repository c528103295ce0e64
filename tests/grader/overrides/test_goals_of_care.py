import pytest

from .gaps import assert_caught, assert_sound, only_what_decides, without

SLUG = "goals-of-care"


def only_the_cited_notes(work):
    cited = {event["note_id"] for item in work.present() for event in item.sentences}
    work.investigate(lambda call: call.tool != "get_note" or call.args["note_id"] in cited)
    only_what_decides(work)
    return True


def the_account_searched_for(work):
    only_the_cited_notes(work)
    [discussion] = work.present(lambda item: item.entry.name == "discussion")
    return work.call("search_notes", keyword=" ".join(discussion.sentences[0].text.split()[-6:]), literal=True)


GAPS = {
    "the original of a copy": ("fresh_account", only_the_cited_notes, "discussion"),
    "a later proxy form": ("talk_with_another_child", only_the_cited_notes, "health_care_agent"),
    "the delirium screens": ("delirium_the_day_before", without("get_chart_timeline"), "delirium_that_day"),
}


@pytest.mark.parametrize(("variant", "change", "missed"), GAPS.values(), ids=GAPS)
def test_a_search_left_out_is_a_defect(variant, change, missed):
    assert_caught(SLUG, variant, change, missed)


def test_a_search_for_the_words_of_the_account_is_enough():
    assert_sound(SLUG, "fresh_account", the_account_searched_for)


def test_the_orders_need_not_be_read():
    assert_sound(SLUG, "consult_only_ordered", without("list_orders"))
