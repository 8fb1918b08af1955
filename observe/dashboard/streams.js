import {bar, brief, element, nothing, percent, plural} from './dom.js';

const maxShown = 12;

const nameOf = (stage) => stage.name || stage.operators.join(' · ') || 'source';
const rateOf = (stage) =>
  'elements_per_second' in stage ? `${brief(stage.elements_per_second)}/s` : '';
const demandOf = (stage) => `demand ${stage.demand > 2 ** 32 ? 'any' : brief(stage.demand)}`;
const fillOf = (stage) => `${brief(stage.buffered)} / ${brief(stage.capacity)}`;

function card(stage, isAway) {
  const place = stage.kind === 'REMOTE' ? stage.peer || 'on another node' : isAway && stage.node;
  return element(`div.stage.${stage.bottleneck ? 'bottleneck' : ''}`,
      {title: `${nameOf(stage)}, in ${stage.actor} on ${stage.node}`},
      stage.bottleneck && element('span.flag', 'bottleneck'),
      element('div.spread', element('b', nameOf(stage)), element('span.figure', rateOf(stage))),
      element('small', place || (stage.name && stage.operators.join(' · ')) || stage.actor),
      element('div.spread', bar(stage.load), element('span.figure', percent(stage.load))),
      element('small', demandOf(stage), stage.capacity > 0 && ` · holds ${fillOf(stage)}`));
}

/** A hop or a network link that is no one's bottleneck is only a buffer on the way. */
const crossing = (stage) => element('div.crossing',
    {title: `${rateOf(stage)}, ${demandOf(stage)}`},
    element('small', stage.kind === 'HOP' ? 'hop' : 'network'),
    bar(stage.buffered / Math.max(stage.capacity, 1)),
    element('small.figure', fillOf(stage)));

/** A stage, with all that feeds it on its left. */
function branch(stream, stage, home) {
  const inputs = stream.stages.filter((each) => each.next === stage.id);
  const isCrossing = stage.kind !== 'OPERATORS' && !stage.bottleneck && stage.next !== '0'
      && (stage.peer ? inputs.some((each) => each.node !== stage.node) : stage.name !== 'producer');
  const wire = (from) => element(`span.wire.${from.elements_per_second > 0 ? 'flowing' : ''}`);
  return element('div.branch',
      inputs.length > 0 && element('div.inputs', inputs.map(
          (each) => element('div.input', branch(stream, each, home), wire(each)))),
      inputs.length > 1 && wire(stage),
      isCrossing ? crossing(stage) : card(stage, stage.node !== home));
}

function graph(stream, home) {
  const nodes = new Set(stream.stages.map((each) => each.node)).size;
  const slowest = stream.stages.find((each) => each.bottleneck);
  return element('article.stream',
      element('h3', stream.name, element('small', `on ${plural(nodes, 'node')}`,
          slowest && `, spends ${percent(slowest.load)} of its time on ${nameOf(slowest)}`)),
      element('div.graph', branch(stream, stream.stages.at(-1), home)));
}

export function streams(report) {
  const all = report.streams.toSorted((one, other) =>
    (other.stages.length > 1) - (one.stages.length > 1) || one.name.localeCompare(other.name));
  if (all.length === 0) {
    return nothing('No stream is running.');
  }
  return [
    ...all.slice(0, maxShown).map((each) => graph(each, report.nodes[0].address)),
    ...all.length > maxShown ? nothing(`And ${all.length - maxShown} more: see weir streams.`) : [],
  ];
}
