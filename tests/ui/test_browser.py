"""A person at work on the review page, in Chromium."""

from urllib.parse import quote

from playwright.sync_api import expect

from tests.ui.conftest import TAX

# Git allows all of this in a branch's name, and every file system in a file's.
HTML_BRANCH = "<img/src=x/onerror=alert(1)>\"'&amp;"
HTML_FILE = "a&lt;b' onmouseover='alert(2).py"
HTML = "</textarea><script>alert(3)</script><img src=x onerror=alert(4)>"

NODES = """() => document.querySelector(".canvas")._cyreg.cy.nodes().map(
    (node) => ({ label: node.data("label"), ...node.renderedPosition(), ...node.renderedBoundingBox() }))"""


def texts(agent, repo, **arguments):
    return [note["text"] for note in agent.search_memory(repo=repo.path, **arguments)["notes"]]


def press(page, label, within=None):
    with page.expect_navigation():
        (within or page).get_by_role("button", name=label, exact=True).click()


def key(page, name):
    with page.expect_navigation():
        page.keyboard.press(name)


def item(page, text):
    return page.locator("[data-item]", has_text=text)


def nodes(page):
    return {node["label"]: node for node in page.evaluate(NODES)}


def tap(page, label):
    """Click a node with the mouse, and wait until the picture has changed."""
    before = nodes(page)
    page.locator(".canvas").click(position={axis: before[label][axis] for axis in "xy"})
    page.wait_for_function(f"(count) => ({NODES})().length !== count", arg=len(before))


def merge(repo, branch):
    repo.commit({"done.py": "DONE = True\n"})
    repo.git("checkout", "main")
    repo.git("merge", "--no-ff", branch, "-m", "merge")


def test_notes_are_searched_filtered_and_edited(agent, shop, page):
    agent.ingest_note(repo=shop.path, text="Refunds **round** half to even", kind="decision")
    agent.ingest_note(repo=shop.path, text="The staging database resets nightly", tags=["ops"])
    page.goto("/notes")
    page.get_by_label("Filters").get_by_text("#ops").click()
    expect(page.locator("article")).to_contain_text(["staging"])
    expect(page.locator("article")).to_have_count(1)

    page.goto("/notes")
    page.get_by_role("searchbox").fill("rounding of refunds")
    press(page, "Search")
    page.locator("article").first.locator("strong", has_text="round").click()
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Text").fill("Refunds round down\nin every country")
    page.get_by_label("Tags").fill("money, tax")
    press(page, "Save")

    expect(page.locator(".history")).to_contain_text("half to even")
    assert texts(agent, shop, tags=["tax"], kind="decision") == ["Refunds round down\nin every country"]


def test_the_keyboard_alone_writes_supersedes_forgets_and_undoes(agent, shop, page):
    agent.index_codebase(rootPath=shop.path)
    page.reload()
    key(page, "2")
    key(page, "n")
    expect(page.get_by_label("Text")).to_be_focused()
    page.keyboard.type("Retry 3 times")
    key(page, "Control+Enter")
    key(page, "s")
    page.get_by_label("Text").fill("Retry 5 times")
    key(page, "Control+Enter")
    assert texts(agent, shop) == ["Retry 5 times"]

    key(page, "2")
    page.keyboard.press("x")
    page.keyboard.press("j")
    expect(item(page, "Retry 5 times")).to_be_focused()
    key(page, "x")
    assert texts(agent, shop) == []
    key(page, "u")
    assert texts(agent, shop) == ["Retry 5 times"]
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()


def test_a_changed_note_shows_its_diff_and_is_confirmed(agent, shop, page):
    agent.ingest_note(repo=shop.path, text="The rate ignores the country", anchors=["tax.py::rate"])
    shop.write({"tax.py": TAX.replace("0.2", "0.25")})
    page.goto("/review")
    item(page.locator("#changed"), "ignores").get_by_text("ignores").click()
    expect(page.locator(".diff .removed")).to_have_text("return 0.2")
    expect(page.locator(".diff .added")).to_have_text("return 0.25")

    press(page, "Confirm")

    expect(page.locator(".diff")).to_have_count(0)
    assert agent.search_memory(repo=shop.path)["notes"][0]["state"] == "current"


def test_a_merged_branch_is_promoted_one_note_at_a_time(agent, shop, page):
    for text in ("Money is integer cents", "The linter is slow today"):
        agent.ingest_note(repo=shop.path, text=text)
    merge(shop, "fix")
    page.goto("/")
    expect(item(page, "fix").locator(".badge")).to_have_text(["merged"])

    page.get_by_role("navigation").get_by_text("Review").click()
    press(page, "Promote", item(page, "integer cents"))
    expect(item(page, "linter")).to_be_focused()
    press(page, "Leave the rest")

    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert texts(agent, shop) == ["Money is integer cents"]


def test_a_stale_branch_is_previewed_pruned_and_restored(agent, shop, page):
    agent.ingest_note(repo=shop.path, text="An abandoned idea")
    with agent.home.database.write() as db:
        db.execute("UPDATE notes SET touched = touched - 20 * 86400")
    page.goto("/review")
    page.get_by_role("link", name="Preview pruning").click()
    expect(item(page, "An abandoned idea")).to_be_visible()
    assert texts(agent, shop) == ["An abandoned idea"]

    press(page, "Prune 1 note")
    assert texts(agent, shop) == []

    page.get_by_role("navigation").get_by_text("Trash").click()
    press(page, "Restore the branch")
    expect(page.get_by_text("The trash is empty")).to_be_visible()
    assert texts(agent, shop) == ["An abandoned idea"]


def test_a_conflict_is_settled_side_by_side(agent, shop, page):
    for limit in (3, 5):
        agent.ingest_note(repo=shop.path, text=f"The retry limit is {limit}")
    page.goto("/review")
    newer, older = (item(page, f"limit is {limit}").bounding_box() for limit in (5, 3))
    assert newer["y"] == older["y"] and newer["x"] < older["x"]

    press(page, "Keep this one", item(page, "limit is 3"))

    assert texts(agent, shop) == ["The retry limit is 3"]


def test_code_is_found_with_its_notes_and_its_graph_expands(agent, shop, page):
    agent.ingest_note(repo=shop.path, text="Rates are for Britain", anchors=["tax.py::rate"])
    page.goto("/code")
    page.get_by_role("searchbox").fill("rate")
    press(page, "Search")
    hit = page.locator("article").first
    expect(hit.locator(".t-keyword")).to_have_text(["def", "return"])
    expect(hit.get_by_label("Notes")).to_contain_text("Rates are for Britain")

    with page.expect_navigation():
        hit.get_by_role("link", name="Graph").click()
    expect(page.get_by_label("Legend")).to_contain_text("calls")
    assert nodes(page).keys() == {"rate", "due", "tax.py", "Rates are for Britain"}
    tap(page, "due")
    assert "total" in nodes(page)
    tap(page, "due")
    assert "total" not in nodes(page)

    page.get_by_role("link", name="Open").click()
    expect(page.locator(".code")).to_contain_text("def due(amount):")


def test_a_hub_stays_readable(agent, shop, page):
    callers = "".join(f"def caller_{number}():\n    rate('uk')\n" for number in range(59))
    shop.write({"many.py": f"from tax import rate\n{callers}"})
    agent.index_codebase(rootPath=shop.path)
    page.goto("/graph?entity=rate")

    assert len(nodes(page)) == 12
    tap(page, "50 more")

    boxes = nodes(page)
    column = sorted((box for label, box in boxes.items() if label != "rate"), key=lambda box: box["y"])
    assert "40 more" in boxes and len(column) == 21
    assert all(column[row]["y2"] < column[row + 1]["y1"] for row in range(20))
    assert min(box["h"] for box in column) > 20


def test_html_in_notes_branches_files_and_code_stays_inert(agent, shop, page):
    shop.git("checkout", "-b", HTML_BRANCH)
    shop.commit({HTML_FILE: f"def banner():\n    return '{HTML}'\n"})
    text = f"{HTML} [a link](javascript:alert(5)) ![an image](/pixel.png)\n```{HTML}\n{HTML}\n```"
    labels = {"kind": HTML, "key": HTML, "tags": [HTML], "source": HTML, "metadata": {HTML: HTML}}
    note = agent.ingest_note(repo=shop.path, text=text, anchors=[f"{HTML_FILE}::banner"], **labels)["id"]
    shop.write({HTML_FILE: f"def banner():\n    return '{HTML}!'\n"})

    def is_inert(address, *shown):
        page.goto(address)
        expect(page.locator("[data-part]")).to_have_count(0)
        for words in shown:
            expect(page.locator("main")).to_contain_text(words)
        strays = "main img, body script:not([src]), [onerror], [onmouseover], [href^=javascript]"
        return page.locator(strays).count() == 0

    assert is_inert("/", HTML_BRANCH)
    assert is_inert(f"/notes?q={quote(HTML)}", HTML, HTML_BRANCH, "(javascript:alert(5))")
    assert is_inert(f"/note?id={note}", HTML, HTML_BRANCH, HTML_FILE)
    assert is_inert(f"/note/edit?id={note}", HTML_BRANCH)
    expect(page.get_by_label("Text")).to_have_value(text)
    assert is_inert("/review", HTML, HTML_BRANCH)
    assert is_inert("/code?q=banner", HTML, HTML_FILE)
    assert is_inert(f"/source?entity={quote(HTML_FILE)}", HTML, HTML_FILE)
    assert is_inert(f"/source?entity={quote(HTML)}", HTML)
    assert is_inert(f"/graph?entity={note}", HTML, HTML_FILE)
    tap(page, "banner")
    expect(page.locator(".chosen")).to_contain_text(HTML_FILE)
    assert is_inert(f"/prune?scope={quote(HTML_BRANCH)}", HTML, HTML_BRANCH)
    press(page, "Prune 1 note")
    expect(page.locator(".notice")).to_contain_text(HTML_BRANCH)
    assert is_inert("/trash", HTML, HTML_BRANCH)


def test_the_theme_follows_the_system_until_it_is_chosen(page):
    def is_dark():
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0]) < 128

    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    page.keyboard.press("t")
    page.reload()
    assert not is_dark()
