import {brief, element, length} from './dom.js';

const width = 300;
const height = 56;

const figures = [
  {key: 'messages_per_second', title: 'Messages', unit: 'a second', tone: 'water'},
  {key: 'elements_per_second', title: 'Stream elements', unit: 'a second', tone: 'moss'},
  {key: 'deepest_mailbox', title: 'Deepest mailbox', unit: 'messages', tone: 'amber', join: Math.max},
  {key: 'actors', title: 'Actors', unit: 'alive', tone: 'violet'},
];

/** One value for each of the first node's moments. Clocks differ, so ages are matched, not times. */
function series(nodes, {key, join = (one, other) => one + other}) {
  const at = (history, age) => history.findLast(
      (each) => history.at(-1).unix_seconds - each.unix_seconds >= age - 0.5);
  const [{history: own}, ...others] = nodes;
  return own.map((moment) => others.reduce((total, {history}) => {
    const matching = at(history, own.at(-1).unix_seconds - moment.unix_seconds);
    return join(total, Number(matching?.[key] ?? 0));
  }, Number(moment[key])));
}

function plot(nodes, figure) {
  const values = series(nodes, figure);
  const peak = Math.max(0, ...values);
  const points = values.map((value, index) => [
    width * index / Math.max(values.length - 1, 1),
    height - 1 - (height - 8) * value / (peak || 1),
  ].map((each) => each.toFixed(1)).join(' '));
  const {history} = nodes[0];
  return element(`figure.panel.${figure.tone}`,
      element('figcaption', element('h2', figure.title), history.length > 1 && element('small',
          `peak ${brief(peak)} in ${length(history.at(-1).unix_seconds - history[0].unix_seconds)}`)),
      element('p', element('strong', brief(values.at(-1) ?? 0)), element('small', figure.unit)),
      element('svg', {viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: 'none'},
          points.length > 1 && [
            element('path.area', {d: `M0 ${height}L${points.join('L')}V${height}Z`}),
            element('path.line', {d: `M${points.join('L')}`}),
          ]));
}

export const plots = ({nodes}) => figures.map((figure) => plot(nodes, figure));
