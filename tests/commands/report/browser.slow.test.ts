import { pathToFileURL } from 'node:url';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { bareEnv } from '../../support/environment.ts';
import { scene } from '../../support/scene.ts';
import { scratchDir } from '../../support/scratch.ts';
import { secrets } from '../../support/secrets.ts';
import { BROWSER, reportOf } from './pages.ts';

const HOSTILE = `"'></title></style></svg><script>document.title='hit'</script><img src=x onerror=alert(1)>&amp;`;
const BRANCH = `fix/<b>"&'${'x'.repeat(150)}`;
const WORKFLOW = `name: ship
steps:
  - { id: draft, name: Draft, completion: { require_files: [README.md] } }
  - { id: agree, name: Agree, completion: { require_approval: [README.md] } }
`;

/** Real calls, moves and checks, with hostile text wherever a user can put some. */
async function busyShop() {
  const shop = scene('main');
  const tasks = [
    `- [x] T001 ${HOSTILE}`,
    `- [ ] T002 Rotate ${secrets.github_token}`,
    `- [ ] T003 ${'W'.repeat(400)}\u202e`,
    '- [ ] T004 Later (depends on T002)',
  ];
  const policy = `checks:\n  lint: "false # <i>${'y'.repeat(200)}"\n`;
  shop.repo.put({ 'TODO.md': `${tasks.join('\n')}\n`, 'workflows/ship.yml': WORKFLOW, '.strut.yml': policy }).commit();
  await shop.askWrite('src/cart.js');
  shop.repo.git('switch', '-qc', BRANCH);
  for (const command of ['ls', 'cat .env', `git stash clear # ${HOSTILE}`, `git stash drop # ${'z'.repeat(900)}`])
    await shop.call('Bash', { command });
  await shop.strut('tasks', 'claim', 'T002');
  await shop.person('verify', 'lint');
  await shop.person('waive', 'docs', '--branch', '--reason', HOSTILE);
  await shop.strut('workflow', 'start', 'ship', '--change', HOSTILE);
  await shop.strut('workflow', 'complete');
  await shop.strut('workflow', 'back', 'draft', '--reason', `${HOSTILE} ${secrets.npm_token}`);
  await shop.strut('workflow', 'complete');
  return shop;
}

describe.skipIf(!BROWSER && !process.env.REQUIRE_BROWSER)('in Chromium', () => {
  let browser: Browser;
  let busy: Awaited<ReturnType<typeof reportOf>>;
  let bare: string;

  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: BROWSER, env: bareEnv(scratchDir()) });
    busy = await reportOf(await busyShop());
    bare = (await reportOf(scene())).path;
  }, 120_000);
  afterAll(() => browser?.close());

  async function open(path: string, width = 1280, colorScheme: 'light' | 'dark' = 'light') {
    const page = await browser.newPage({ colorScheme, viewport: { width, height: 800 } });
    onTestFinished(() => page.close());
    const heard = { requests: [] as string[], messages: [] as string[] };
    page.on('request', (request) => heard.requests.push(request.url()));
    page.on('console', (message) => heard.messages.push(message.text()));
    await page.goto(pathToFileURL(path).href);
    await page.locator('details').evaluateAll((all) => all.map((it) => it.setAttribute('open', '')));
    return { page, heard };
  }

  const texts = async (page: Page, selector: string) =>
    (await page.locator(selector).allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim());

  test('the figures are those of what happened', async () => {
    const { page } = await open(busy.path);
    expect((await texts(page, '.figures a')).slice(0, 5)).toEqual([
      'Runs finished 0 of 1',
      'Tasks done 1 of 4',
      'Calls refused 4 of 5',
      'Waivers in force 1 of 1',
      'Checks failed 1 of 1',
    ]);
    expect(await texts(page, '#attention .badge')).toEqual(['waiting', 'failed', 'waived']);
    expect(await texts(page, '.steps .name')).toEqual(['draft', 'agree', 'draft', 'agree']);
    expect(await texts(page, '.column h4')).toEqual(['Free 1', 'Waiting 1', 'In progress 1', 'Done 1']);
    const rows = await texts(page, '[aria-label="Calls by gate"] tbody tr');
    expect(rows).toEqual(expect.arrayContaining(['danger 2 0 0 0', 'secret-scan 1 0 0 0', 'branch 1 0 0 0']));

    const heights = await page.locator('.chart rect').evaluateAll((all) => all.map((it) => it.getBBox().height));
    const [top] = await texts(page, '.y span');
    const height = await page.locator('.chart svg').evaluate((it) => it.clientHeight);
    const drawn = (heights.reduce((sum, one) => sum + one) / height) * Number(top);
    expect(drawn).toBeCloseTo(
      rows.reduce((sum, row) => sum + Number(row.split(' ')[1]), 0),
      1,
    );
  });

  test('users’ text stays text, and secrets are masked', async () => {
    const { page } = await open(busy.path);
    for (const id of ['runs', 'refusals', 'waivers']) expect((await texts(page, `#${id}`))[0]).toContain(HOSTILE);
    expect((await texts(page, '#tasks'))[0]).toContain('<script>');
    expect((await texts(page, '#runs'))[0]).toContain(BRANCH);
    expect(await page.locator('script, img, [onerror], [style]').count()).toBe(0);
    expect(await page.title()).toBe('shop: strut report');
    expect(busy.text).toContain('Rotate [masked]');
    for (const text of [secrets.github_token, secrets.npm_token, '\u202e']) expect(busy.source).not.toContain(text);
  });

  test('it asks for nothing, and its policy would stop a script', async () => {
    const { page, heard } = await open(busy.path);
    expect(heard).toEqual({ requests: [pathToFileURL(busy.path).href], messages: [] });
    await expect(page.addScriptTag({ content: 'document.title = "hit"' })).rejects.toThrow(/Content Security Policy/);
  });

  test.each([320, 600, 980, 1440])('nothing sticks out at %i pixels', async (width) => {
    for (const path of [busy.path, bare]) {
      const { page } = await open(path, width);
      const sticking = await page.locator('html, body, .card, .empty, .card li').evaluateAll((all) => {
        return all.filter((it) => it.scrollWidth > it.clientWidth + 1).map((it) => it.outerHTML.slice(0, 120));
      });
      expect(sticking).toEqual([]);
    }
  });

  test.each(['light', 'dark'] as const)('all text has a contrast of 4.5 in the %s theme', async (theme) => {
    const { page } = await open(busy.path, 1280, theme);
    const { paper, faint } = await page.evaluate(() => {
      const canvas = new OffscreenCanvas(1, 1).getContext('2d') as OffscreenCanvasRenderingContext2D;
      function luminance(layers: string[]) {
        for (const colour of layers) Object.assign(canvas, { fillStyle: colour }).fillRect(0, 0, 1, 1);
        const [r = 0, g = 0, b = 0] = [...canvas.getImageData(0, 0, 1, 1).data].map(
          (value) => ((value / 255 + 0.055) / 1.055) ** 2.4,
        );
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
      }
      const behind = (it: Element | null): string[] =>
        it ? [...behind(it.parentElement), getComputedStyle(it).backgroundColor] : [];
      const faint = [...document.querySelectorAll('body :not(svg, svg *, i)')].filter((it) => {
        const ratio = luminance([getComputedStyle(it).color]) / luminance(behind(it));
        return Math.max(ratio, 1 / ratio) < 4.5;
      });
      return { paper: luminance(behind(document.body)), faint: faint.map((it) => it.outerHTML.slice(0, 120)) };
    });
    expect(paper > 0.5).toBe(theme === 'light');
    expect(faint).toEqual([]);
  });

  test('with nothing to show, each section says so; and a keyboard reaches each', async () => {
    const { page } = await open(bare);
    expect(await page.getByRole('region').locator('.empty').count()).toBe(6);
    expect((await texts(page, 'body'))[0]).not.toMatch(/NaN|undefined|Infinity/);
    for (const key of ['Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
    expect(await texts(page, ':target h2')).toEqual(['Task board']);
  });
});
