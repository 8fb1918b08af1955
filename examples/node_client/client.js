// Asks an actor and consumes a stream with demand: node client.js [HOST:PORT]

import {fileURLToPath} from 'node:url';
import {promisify} from 'node:util';
import grpc from '@grpc/grpc-js';
import loader from '@grpc/proto-loader';

const includeDirs = ['.', '../../proto'].map(dir => fileURLToPath(new URL(dir, import.meta.url)));
const {weir, demo} = grpc.loadPackageDefinition(
    loader.loadSync(['weir/v1/node.proto', 'demo.proto'], {includeDirs, defaults: true}));

async function greet(node, name) {
  const message = {type_url: 'type.googleapis.com/demo.Greet', value: demo.Greet.serialize({name})};
  const {reply} = await promisify(node.ask).call(
      node, {name: 'greeter', message}, {deadline: Date.now() + 30_000});
  return demo.Greeting.deserialize(reply.value).text;
}

// Yields the elements `step` at a time, and asks for more only when its caller comes back.
async function* pages(node, name, receives, step) {
  const call = node.stream();
  let granted = step;
  let page = [];
  call.write({open: {name, receives}, credit: {elements: granted}});
  for await (const {elements, end} of call) {
    page.push(...elements);
    if (page.length >= step || (end && page.length > 0)) {
      yield page;
      page = [];
      if (!end) call.write({credit: {elements: granted += step}});  // A total, not an increment.
    }
    if (end?.failure) throw new Error(end.failure.text.toString());
    if (end) call.end();
  }
}

const node = new weir.v1.Node(process.argv[2] ?? '127.0.0.1:7400', grpc.credentials.createInsecure());
console.log(await greet(node, 'Node.js'));
for await (const page of pages(node, 'ticks', 'demo.Tick', 4)) {
  console.log('asked for 4:', ...page.map(bytes => demo.Tick.deserialize(bytes).number));
}
console.log('complete');
node.close();
