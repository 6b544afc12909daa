// Takes a list of flowcharts. Gives the labels that Mermaid draws for each, or its complaint.
import { readFileSync } from "node:fs";
import { JSDOM } from "jsdom";

const { window } = new JSDOM("<body></body>", { pretendToBeVisual: true });
Object.assign(globalThis, { window, document: window.document, CSSStyleSheet: window.CSSStyleSheet });
// jsdom measures nothing.
window.SVGElement.prototype.getBBox = () => ({ x: 0, y: 0, width: 100, height: 20 });
window.HTMLElement.prototype.getBoundingClientRect = window.SVGElement.prototype.getBBox;
window.SVGElement.prototype.getComputedTextLength = () => 100;
const { default: mermaid } = await import("mermaid");
mermaid.initialize({ layout: "dagre" });

const results = [];
for (const chart of JSON.parse(readFileSync(0, "utf8"))) {
  try {
    await mermaid.parse(chart);
    const { svg } = await mermaid.render("chart", chart);
    const rows = svg.replaceAll(/<br\s*\/?>|(?<=<\/tspan>)(?=<tspan)/g, "\n");
    results.push([...JSDOM.fragment(rows).querySelectorAll("text, foreignObject")].map((label) => label.textContent));
  } catch (error) {
    results.push(error.stack);
  }
}
console.log(JSON.stringify(results));
