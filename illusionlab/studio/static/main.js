// Starts the page, and shows the screen that its address names.

import { get } from "./api.js";
import { openBench, setUpBench, showBench } from "./bench.js";
import { $$ } from "./dom.js";
import { acceptDrops } from "./files.js";
import { setUpObservers } from "./observers.js";
import { setUpReview } from "./review.js";
import { setUpWorksheet, showWorksheet } from "./worksheet.js";

const catalog = await get("catalog");
setUpObservers(catalog);
setUpBench(catalog);
setUpWorksheet(openBench);
acceptDrops();
const others = { audit: setUpReview("audit"), correct: setUpReview("correct"), worksheet: showWorksheet };

function navigate() {
  const links = $$("nav a");
  const current = links.find((link) => link.hash === location.hash) ?? links[0];
  const name = current.hash.slice(1);
  for (const link of links) link.ariaCurrent = link === current ? "page" : null;
  for (const screen of $$(".screen")) screen.hidden = screen.id !== (name in others ? name : "bench");
  document.title = `${current.firstChild.textContent} \u00b7 illusionlab studio`;
  (others[name] ?? showBench)(name);
}

addEventListener("hashchange", navigate);
navigate();
