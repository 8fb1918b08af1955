import {update} from './dom.js';
import {actors, nodes, summary, trees, trouble} from './panels.js';
import {plots} from './plots.js';
import {streams} from './streams.js';

const views = {summary, plots, streams, trees, actors, nodes, trouble};
const pauseMilliseconds = 1000;
const patienceMilliseconds = 8000;

async function fetchReport() {
  try {
    const response = await fetch('report', {signal: AbortSignal.timeout(patienceMilliseconds)});
    return response.ok ? await response.json() : null;
  } catch {
    return null;
  }
}

function show(report) {
  const link = document.getElementById('link');
  link.textContent = report ? 'live' : 'no answer from the node';
  link.className = `pill ${report ? 'good' : 'bad'}`;
  document.body.classList.toggle('stale', !report);
  for (const [id, view] of report ? Object.entries(views) : []) {
    update(document.getElementById(id), view(report));
  }
}

for (;;) {
  if (!document.hidden) {
    show(await fetchReport());
  }
  await new Promise((resume) => setTimeout(resume, pauseMilliseconds));
}
