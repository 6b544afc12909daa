// Takes runs of {script, start, choices, answers}. Gives what YarnBound shows in each.
import { readFileSync } from "node:fs";
import YarnBound from "yarn-bound";

function play({ script, start, choices = [], answers = {} }) {
  const functions = Object.fromEntries(Object.entries(answers).map(([name, answer]) => [name, () => answer]));
  const runner = new YarnBound({ dialogue: script, startAt: start, functions });
  const shown = [];
  for (let now = runner.currentResult; now; now = runner.currentResult) {
    const open = now.options?.filter((option) => option.isAvailable);
    if (open || now.text || now.command) shown.push(open?.map((option) => option.text.trim()) ?? now.text?.trim() ?? `<<${now.command}>>`);
    if (now.isDialogueEnd || (open && !choices.length)) break;
    runner.advance(open && now.options.indexOf(open[choices.shift()]));
  }
  return shown;
}
console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(play)));
