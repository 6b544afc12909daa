// `node play_ink.cjs STORY.ink GAMES`: the other side of bench_headless.py, whose `play` this mirrors.
const fs = require("node:fs");
const { Compiler } = require("inkjs/full");

const story = new Compiler(fs.readFileSync(process.argv[2], "utf8")).Compile();

function play(games) {
  const lines = [];
  let chance = 1;
  for (let game = 0; game < games; game++) {
    story.ResetState();
    for (;;) {
      while (story.canContinue) lines.push(story.Continue());
      const options = story.currentChoices.length;
      if (!options) break;
      if (options > 1) chance = (chance * 48271) % 2147483647;
      story.ChooseChoiceIndex(chance % options);
    }
  }
  return lines;
}

const games = Number(process.argv[3]);
play(games); // So that the timed round runs compiled code.
const began = process.cpuUsage();
const lines = play(games);
const { user, system } = process.cpuUsage(began);
console.log(JSON.stringify({ seconds: (user + system) / 1e6, lines: lines.map((line) => line.trim()) }));
