// browse-page.cjs PAGE: opens an exported page in Chromium, sorts and zooms it, and prints what it saw.
'use strict';

const { execFileSync } = require('child_process');
const { pathToFileURL } = require('url');
const { chromium } = require('playwright-core');

async function sortClasses(page) {
  const table = page.locator('table.sortable', { has: page.locator('th:text-is("Distance")') });
  await table.locator('th:text-is("Count")').click();
  return table.locator('tbody td:nth-child(2)').evaluateAll((cells) => cells.map((cell) => Number(cell.dataset.amount)));
}

async function zoomFlame(page) {
  const call = page.locator('.flame div', { hasText: 'renderPages' }).first();
  const share = async () => (await call.boundingBox()).width / (await page.locator('.flame div').first().boundingBox()).width;
  const before = await share();
  await call.click();
  return [before, await share()];
}

async function main() {
  const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath });
  const page = await browser.newPage();
  const seen = { requests: [], errors: [] };
  page.on('request', (request) => request.isNavigationRequest() || seen.requests.push(request.url()));
  page.on('pageerror', (error) => seen.errors.push(error.message));
  page.on('console', (message) => seen.errors.push(message.text()));
  await page.goto(pathToFileURL(process.argv[2]).href);
  seen.text = await page.locator('body').innerText();
  seen.elements = await page.evaluate(() => [...new Set([...document.querySelectorAll('*')].map((node) => node.localName))]);
  seen.treemap = await page.locator('.treemap div').allInnerTexts();
  if (seen.treemap.length > 0) seen.sortedCounts = await sortClasses(page);
  else seen.zoom = await zoomFlame(page);
  await browser.close();
  console.log(JSON.stringify(seen));
}

main();
