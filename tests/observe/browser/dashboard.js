// node dashboard.js NODE TOOL

import assert from 'node:assert/strict';
import {execFileSync, spawn} from 'node:child_process';
import {once} from 'node:events';
import {createInterface} from 'node:readline';
import {chromium} from 'playwright-core';

const [program, tool] = process.argv.slice(2);
const shop = spawn(program, {stdio: ['ignore', 'pipe', 'inherit']});
process.on('exit', () => shop.kill('SIGKILL'));
const [address, url] = (await once(createInterface(shop.stdout), 'line'))[0].split(' ');

const tell = (actor, type, message) => execFileSync(
    tool, ['tell', address, actor, JSON.stringify(message), '--type', type, '--timeout', '60']);
const crash = (actor, text) => tell(actor, 'Crash', {text: Buffer.from(text).toString('base64')});

const browser = await chromium.launch({
  executablePath: execFileSync('sh', ['-c', 'command -v chromium'], {encoding: 'utf8'}).trim(),
  chromiumSandbox: process.getuid() !== 0, // Chromium has no sandbox for root.
  args: ['--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking',
         '--disable-component-update', '--disable-sync'],
});
const page = await browser.newPage();
page.setDefaultTimeout(60_000);
const faults = [];
page.on('pageerror', (error) => faults.push(error.message));
page.on('console', (line) => line.type() === 'error' && faults.push(line.text()));
page.on('dialog', (dialog) => faults.push(`a dialog: ${dialog.message()}`));
page.on('request', (request) => request.url().startsWith(url) || faults.push(request.url()));
await page.goto(url);

const child = (name) => page.locator('.child', {has: page.locator('b', {hasText: name})});

const tests = {
  async 'a restart appears as it happens'() {
    await child('shelf').waitFor();
    assert.equal(await page.locator('.restarts').count(), 0);
    crash('shelf', 'out of bolts');
    await child('shelf').getByText('1 restart').waitFor();
    assert.equal(await child('shelf').locator('.error').textContent(), 'out of bolts');
    await page.locator('.incident', {hasText: 'shop/shelf is up again'}).waitFor();
  },

  async 'the stage that is slowed is marked'() {
    for (const stage of ['price', 'pack']) {
      tell('shelf', 'Slow', {stage});
      // In one look, since the next report may mark another stage, or none.
      let marked = [];
      for (const giveUp = Date.now() + 60_000; !marked.includes(stage) && Date.now() < giveUp;) {
        await page.waitForTimeout(100);
        marked = await page.locator('.stage.bottleneck b').allTextContents();
      }
      assert.deepEqual(marked, [stage]);
    }
  },

  async 'names and errors stay text'() {
    const markup = '<img src=x onerror=alert(2)>';
    crash('odd', markup);
    await child('<script>alert(1)</script>').getByText(markup).waitFor();
    assert.equal(await page.locator('main script, main img').count(), 0);
  },

  async 'the plots are drawn, with nothing loaded from outside'() {
    assert.equal(await page.locator('#plots path.line').count(), 4);
    assert.deepEqual(faults, []);
  },

  async 'the page says so when its node has gone'() {
    shop.kill('SIGKILL');
    await page.getByText('no answer from the node').waitFor();
  },
};

for (const [name, test] of Object.entries(tests)) {
  await test();
  console.log(`passed: ${name}`);
}
await browser.close();
