"""Times how soon the studio's plate, proof and drift follow a change, in Chromium.

    python benchmarks/studio.py [--busy] [PLATE...]

Each time runs from the input event to the frame that has both new pictures and the new figure.
`--busy` keeps a search running meanwhile. It exits with 1 if a plate's median is past the goal.
"""

import shutil
import subprocess
import sys
import tempfile
from statistics import median

import psutil
from playwright.sync_api import sync_playwright

GOAL, CHANGES = 150, 9
COLOR = "#slots [type=text]:not([readonly])"
TIMED = """async ([control, value]) => {
    const bench = document.querySelector("#bench"), began = performance.now();
    const answered = new Promise((resolve) => new MutationObserver(
        () => bench.hasAttribute("aria-busy") || resolve()
    ).observe(bench, { attributeFilter: ["aria-busy"] }));
    control.value = value;
    control.dispatchEvent(new Event("input"));
    await answered;
    if (bench.classList.contains("outdated")) return null;
    await Promise.all([...document.querySelectorAll("#flip img[src], #proof[src]")].map(
        (image) => image.decode()
    ));
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - began;
}"""


def settle(page):
    page.wait_for_selector("#bench:not([hidden], [aria-busy])", timeout=120_000)


def times(page, control, values):
    """Of the values that the plate takes. Each is new, so that no cache answers for it."""
    found = [page.evaluate(TIMED, [control.element_handle(), value]) for value in values]
    return [milliseconds for milliseconds in found if milliseconds]


def other_values(control):
    if choices := control.locator("option").all_inner_texts():
        return [choice for choice in choices if choice != control.input_value()]
    usual = control.input_value()
    if not control.get_attribute("inputmode"):
        return [usual + letter for letter in "abc"]
    if not usual:
        return []
    steps = (1, 2, -1) if usual.isdecimal() else (0.01, 0.02, -0.01)
    return [f"{float(usual) + step:g}" for step in steps]


def work():
    """The CPU milliseconds of the studio and the browser so far, which a busy machine leaves be."""
    return 1000 * sum(sum(p.cpu_times()[:2]) for p in psutil.Process().children(recursive=True))


def measure(page, plate):
    page.select_option("#plate", plate)
    settle(page)
    options = []
    for control in page.locator("#options :is(select, [type=text])").all():
        usual = control.input_value()
        options += times(page, control, other_values(control))
        page.evaluate(TIMED, [control.element_handle(), usual])
    colors = [f"#{60 + 17 * n:02x}8a{200 - 13 * n:02x}" for n in range(CHANGES)]
    before = work()
    colored = times(page, page.locator(COLOR).first, colors)
    return colored, options, (work() - before) / CHANGES


def cell(found):
    return f"{median(found):.0f}, {max(found):.0f}" if found else ""


def main(*words):
    plates, slow = [word for word in words if word != "--busy"], []
    command = sys.executable, "-m", "illusionlab", "studio", "--port", "0", "--no-browser"
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        subprocess.Popen(
            [*command, "--folder", folder], stdout=subprocess.PIPE, text=True
        ) as server,
        sync_playwright() as playwright,
    ):
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            page.goto(address := server.stdout.readline().strip())
            settle(page)
            if "--busy" in words:
                search = {"bench": {"source": {"plate": "snake"}}, "budget": "1000000"}
                assert page.request.post(f"{address}jobs?function=search", data=search).ok
            print("| Plate | A color: median, worst (ms) | An option | CPU for a color |")
            print("| --- | --- | --- | --- |")
            for plate in plates or page.locator("#plate option").all_inner_texts():
                colored, options, cpu = measure(page, plate)
                print(f"| {plate} | {cell(colored)} | {cell(options)} | {cpu:.0f} |", flush=True)
                slow += [plate] * (max(median(colored), median(options or [0])) > GOAL)
        finally:
            server.terminate()
    sys.exit(f"Past {GOAL} ms: {', '.join(slow)}" if slow else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
