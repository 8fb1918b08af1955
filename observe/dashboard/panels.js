import {bar, brief, element, length, nothing, percent, plural} from './dom.js';

const maxActors = 8;
const maxIncidents = 6;
const freshSeconds = 5;

const labelOf = (node) => node.address || 'this process';
const ageOf = (node, incident) => node.history.at(-1).unix_seconds - incident.unix_seconds;

/** The rows of one list from every node, each with its node. */
const across = (nodes, rowsOf) =>
  nodes.flatMap((node) => rowsOf(node).map((row) => ({...row, node})));

function health(node) {
  const [text, tone] = node.problem ? ['no report', 'bad']
      : !node.healthy ? ['unhealthy', 'bad']
      : !node.ready ? ['not ready', 'warning'] : ['ready', 'good'];
  return element(`span.pill.${tone}`, text);
}

export const summary = ({nodes: [own]}) => [
  element('span.address', labelOf(own)),
  health(own),
  element('small', `up ${length(own.uptime_seconds)}`),
];

export function nodes(report) {
  const [{members, shards}] = report.nodes;
  return report.nodes.map((node) => {
    const member = members.find((each) => each.address === node.address);
    const present = node.history.at(-1);
    const tags = [
      ...member?.leaving ? ['leaving'] : [],
      ...member?.roles ?? [],
      ...shards.filter((each) => each.address === node.address)
          .map((each) => `${each.name}: ${plural(each.shards, 'shard')}`),
    ];
    return element('div.node',
        element('div.spread',
            element('span.address', labelOf(node)),
            element('small', member ? 'member' : node === report.nodes[0] ? 'this node' : 'peer',
                present && ` · ${plural(present.actors, 'actor')}`
                    + ` · ${brief(present.messages_per_second)} messages/s`),
            health(node)),
        tags.length > 0 && element('div.tags', tags.map((each) => element('span.tag', each))),
        [node.problem, ...node.concerns].filter(Boolean).map((each) => element('small.why', each)));
  });
}

function treeRow(node, row) {
  const isFresh = node.incidents.some(
      (each) => each.path === row.path && ageOf(node, each) < freshSeconds);
  return element(`div.child.${row.state}.${isFresh ? 'fresh' : ''}`,
      {style: `--depth: ${row.depth}`, title: `${row.path}: ${row.state}`},
      element(`span.dot.${row.strategy && 'supervisor'}`),
      element('b', row.name),
      element('small', row.strategy || row.type,
          row.state !== 'running' && ` · ${row.state}`,
          row.unlisted_children > 0 && ` · ${brief(row.unlisted_children)} not listed`),
      element('span.error', {title: row.last_error}, row.last_error),
      row.mailbox > 0 && element('span.tag', `${brief(row.mailbox)} queued`),
      row.restarts > 0 && element('span.pill.warning.restarts', plural(row.restarts, 'restart')));
}

export function trees(report) {
  const planted = report.nodes.filter((node) => node.tree.length > 0);
  return planted.length === 0 ? nothing('There is no supervisor.') : planted.map((node) =>
    element('div.tree',
        report.nodes.length > 1 && element('small.address', labelOf(node)),
        node.tree.map((row) => treeRow(node, row))));
}

export function actors(report) {
  const top = (key, list, most) => across(report.nodes, (node) => node[list])
      .sort((one, other) => other[key] - one[key]).slice(0, most);
  const rows = new Map([...top('mailbox', 'deepest', maxActors / 2), ...top('busy', 'busiest', maxActors)]
      .map((each) => [`${each.node.address} ${each.path}`, each]));
  const shown = [...rows.values()].slice(0, maxActors).sort((one, other) => other.busy - one.busy);
  return shown.length === 0 ? nothing('Every actor is idle.') : [element('table',
      element('tr', element('th', 'Actor'), element('th', 'Node'), element('th', 'Busy'),
          element('th.figure', 'Mailbox')),
      shown.map((each) => element('tr',
          element('td', {title: `${each.path} (${each.type})`}, element('b', each.path), ' ',
              element('small', each.message)),
          element('td', element('small.address', labelOf(each.node))),
          element('td', element('div.spread', bar(each.busy),
              element('span.figure', percent(each.busy)))),
          element('td.figure', brief(each.mailbox)))))];
}

export function trouble(report) {
  const line = (node, tone, label, text, when) => element('div.incident',
      {title: `${labelOf(node)}: ${text}`},
      element(`span.pill.${tone}`, label), element('span.text', text), element('small', when));
  const lines = [
    ...across(report.nodes, (node) => node.stuck).map((each) => line(each.node,
        each.ongoing ? 'bad' : '', each.ongoing ? 'stuck' : 'was stuck',
        `${each.path} ${each.awaiting ? 'awaiting' : 'holding a thread'}`
            + (each.message && ` in ${each.message}`), `for ${length(each.seconds)}`)),
    ...across(report.nodes, (node) => node.incidents)
        .sort((one, other) => ageOf(one.node, one) - ageOf(other.node, other)).slice(0, maxIncidents)
        .map((each) => line(each.node, each.kind === 'crash' ? 'bad' : 'good', each.kind, each.text,
            `${length(ageOf(each.node, each))} ago`)),
    ...across(report.nodes, (node) => node.dead_letter_kinds).map((each) => line(each.node,
        'warning', 'dead letter', `${each.message} for ${each.last_recipient}: ${each.reason}`,
        `× ${brief(each.count)}`)),
  ];
  return lines.length > 0 ? lines : nothing('No crash, stuck handler or dead letter.');
}
