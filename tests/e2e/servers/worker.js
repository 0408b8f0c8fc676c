// A worker whose queue is a folder: ID.job is a job, and deleting it is the acknowledgement.
// Usage: node worker.js drain|abrupt|greedy FOLDER [JOB_MS]
const fs = require("node:fs");
const { setTimeout: sleep } = require("node:timers/promises");

const [mode, folder, jobTime = 250] = process.argv.slice(2);
let stopping = false;
if (mode !== "abrupt") process.on("SIGTERM", () => (stopping = true));

const oldestJob = () => fs.readdirSync(folder).filter((name) => name.endsWith(".job")).sort()[0];

(async () => {
  while (!stopping || (mode === "greedy" && oldestJob())) {
    const job = oldestJob();
    if (!job) {
      await sleep(10);
      continue;
    }
    console.log(`started ${job}`);
    if (jobTime > 0) await sleep(jobTime);
    console.log(`done ${job}`);
    fs.unlinkSync(`${folder}/${job}`);
  }
})();
