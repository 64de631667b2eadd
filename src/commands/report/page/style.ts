import { html } from './html.ts';

/** Each tone's class sets two colours: `--c` for shapes, and `--t` for text, which needs more contrast. */
export const STYLE = html`
:root {
  --page: #f5f6f8; --card: #fff; --well: #f1f3f6; --line: #dfe3e9; --text: #1a2029; --soft: #586272;
  --good: #2f9e6b; --good-t: #14683f; --bad: #d9433f; --bad-t: #ad2420; --warn: #dd9110; --warn-t: #7f5000;
  --info: #3b7ddd; --info-t: #1c58ad; --person: #8b66d9; --plain: #b3bbc7;
  --s0: #2a6fc9; --s1: #e8892b; --s2: #26a69a; --s3: #b9508f; --s4: #8fbdf0; --s5: #77808d;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #0f1217; --card: #181c23; --well: #212731; --line: #2e3541; --text: #e6e9ee; --soft: #9ea8b7;
    --good: #3bab77; --good-t: #74d9a7; --bad: #e5605c; --bad-t: #ff9d99; --warn: #d99a2b; --warn-t: #f0c168;
    --info: #5592e8; --info-t: #93bcf7; --person: #a184e6; --plain: #566070;
    --s0: #4d8ce0; --s1: #e8943f; --s2: #35b5a8; --s3: #cf6ba6; --s4: #b3d3f7; --s5: #7d8795;
  }
}
.good { --c: var(--good); --t: var(--good-t) } .bad { --c: var(--bad); --t: var(--bad-t) }
.warn { --c: var(--warn); --t: var(--warn-t) } .info, .open { --c: var(--info); --t: var(--info-t) }
.plain { --c: var(--plain); --t: var(--soft) } .person { --c: var(--person) }
.s0 { --c: var(--s0) } .s1 { --c: var(--s1) } .s2 { --c: var(--s2) }
.s3 { --c: var(--s3) } .s4 { --c: var(--s4) } .s5 { --c: var(--s5) }

* { box-sizing: border-box; margin: 0; min-width: 0 }
body {
  max-width: 74rem; margin: auto; padding: clamp(1rem, 4vw, 2.5rem) clamp(.75rem, 3vw, 2rem);
  background: var(--page); color: var(--text); font: .9375rem/1.45 system-ui, sans-serif;
  overflow-wrap: anywhere; font-variant-numeric: tabular-nums; print-color-adjust: exact;
}
h1 { font-size: 1.9rem; line-height: 1.2; letter-spacing: -.02em; margin-bottom: .25rem }
h2 { font-size: 1.2rem; letter-spacing: -.01em } h3, h4, b { font-size: inherit; font-weight: 600 }
code { font: .875em ui-monospace, SFMono-Regular, Menlo, Consolas, monospace }
ul, ol { list-style: none; padding: 0 } a { color: inherit } svg { display: block; width: 100% } rect { fill: var(--c) }
:focus-visible { outline: 2px solid var(--info); outline-offset: 2px }
summary { cursor: pointer }
.brand { color: var(--info-t); font-size: .8rem; font-weight: 700; letter-spacing: .08em; text-transform: uppercase }
main { display: grid; gap: 1rem; margin-top: 1.5rem } section { display: grid; gap: .75rem }
.heading { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 .75rem; margin-top: 1.25rem }
.heading p, .note, .facts, .legend, footer { color: var(--soft); font-size: .8125rem }
footer { margin-top: 2rem } header .facts > span { display: inline-block }
.card { background: var(--card); border: 1px solid var(--line); border-radius: .6rem; padding: 1rem 1.125rem }
.card:has(> table) { overflow-x: auto } .card > h3 { margin-bottom: .75rem }
.empty { border: 1px dashed var(--plain); border-radius: .6rem; padding: 1.125rem; color: var(--soft) }
.pair { display: grid; grid-template-columns: 1fr 28rem; gap: .75rem }
.facts { display: block } .facts > span:not(:last-child)::after { content: " ·" }
.title { display: flex; justify-content: space-between; align-items: baseline; gap: .25rem .75rem }
.badge {
  flex: none; display: inline-block; max-width: 100%; padding: .05rem .55rem; border-radius: .75rem; color: var(--t);
  background: color-mix(in srgb, var(--c) 16%, transparent); font-size: .75rem; font-weight: 600;
}
.legend { display: flex; flex-wrap: wrap; gap: .2rem 1rem; margin-top: .9rem }
i { display: inline-block; width: .65rem; height: .65rem; border-radius: 2px; background: var(--c); forced-color-adjust: none }
.key i { margin-right: .4rem }
.more > summary { margin-top: .6rem; color: var(--info-t); font-size: .8125rem }
.more > ul, .more > table, .more > .note { margin-top: .6rem }
.rows > li + li { margin-top: .7rem; padding-top: .7rem; border-top: 1px solid var(--line) }

.figures { display: grid; grid-template-columns: repeat(6, 1fr); gap: .75rem }
.figures a { display: grid; align-content: start; text-decoration: none; font-size: .875rem; padding: .8rem 1rem }
.figures a:hover { border-color: var(--info) }
.figures b { font-size: 1.7rem; line-height: 1.3; letter-spacing: -.02em }
#attention { border-left: 4px solid var(--warn); gap: .25rem } #attention h2 { font-size: 1rem }
#attention li { display: grid; grid-template-columns: 5rem 1fr; justify-items: start; align-items: baseline; margin-top: .35rem }
#attention a { text-decoration-color: var(--plain); text-underline-offset: .2em }

.run > summary { display: block; position: relative; padding-left: 1.2rem }
.run > summary::-webkit-details-marker { display: none }
.run > summary::before {
  content: ""; position: absolute; left: .1rem; top: .5rem; width: .42rem; height: .42rem;
  border: solid var(--soft); border-width: 0 2px 2px 0; rotate: -45deg;
}
.run[open] > summary::before { rotate: 45deg }
.run > .note, .steps { margin: .7rem 0 0 1.2rem }
.said { display: block; font-size: .8125rem }
.strip { height: .75rem; margin-top: .5rem } .strip rect { stroke: var(--card); stroke-width: 1 }
.run[open] .strip { display: none }
.steps li { display: grid; grid-template-columns: 10rem 3fr 3.75rem 2fr; align-items: baseline; column-gap: .75rem; font-size: .8125rem; padding: .1rem 0 }
.steps svg { height: .75rem; align-self: start; margin-top: .2rem; background: var(--well); border-radius: 2px }
.steps .time { text-align: right; color: var(--soft) }

.board { display: grid; grid-template-columns: repeat(4, 1fr); gap: .75rem; margin-top: 1rem }
.column h4 { display: flex; justify-content: space-between; margin-bottom: .5rem; padding-right: .25rem; font-size: .875rem }
.tasks li { background: var(--well); border-radius: .4rem; padding: .45rem .6rem; margin-top: .35rem; font-size: .875rem }
.tasks li > code { color: var(--soft) }

.chart { display: grid; grid-template-columns: auto 1fr; gap: .4rem .5rem; color: var(--soft); font-size: .75rem; margin-top: 1rem }
.chart svg { height: 12rem; overflow: visible } .chart line { stroke: var(--line) }
.chart rect { stroke: var(--card); stroke-width: .5 }
.x, .y { display: flex; justify-content: space-between; white-space: nowrap } .x { grid-column: 2 }
.y { flex-direction: column; text-align: right; line-height: 0 }
.call { flex: 1 1 0 } .gates { display: flex; flex-wrap: wrap; justify-content: end; gap: .25rem; max-width: 50% }
.dots { display: flex; flex-wrap: wrap; gap: 3px; margin: .35rem 0 .2rem } .dots i { height: 1rem } .dots .bad { border-radius: 50% 50% 0 0 }

table { width: 100%; border-collapse: collapse; font-size: .875rem }
th, td { padding: .35rem 0 .35rem .75rem; text-align: right; white-space: nowrap }
th:first-child { padding-left: 0; text-align: left; white-space: normal }
thead th { color: var(--soft); font-size: .75rem; font-weight: 600; padding-top: 0 }
tbody th { font-weight: 500; min-width: 5.5rem } tbody tr { border-top: 1px solid var(--line) } .zero { color: var(--soft) }
.periods tr > :nth-child(2) { text-align: left; white-space: normal }
.timing tr > :nth-child(2) { width: 45%; text-align: left }
.proof table, .proof h4 { margin: .75rem 0 .25rem } .proof :is(th, td) { text-align: left }
.share { display: grid; grid-template-columns: 1fr 2.5rem; align-items: center; text-align: right } .share svg { height: .6rem }

@media (max-width: 60rem) {
  .figures { grid-template-columns: repeat(3, 1fr) } .board { grid-template-columns: 1fr 1fr } .pair { grid-template-columns: 1fr }
  .steps li { grid-template-columns: 10rem 1fr 3.75rem } .steps .facts { grid-column: 2 / -1; margin-bottom: .3rem }
}
@media (max-width: 36rem) {
  .card { padding: .8rem } .figures { grid-template-columns: 1fr 1fr; gap: .5rem } .board { grid-template-columns: 1fr }
  .steps li { grid-template-columns: 6.5rem 1fr 3.25rem; column-gap: .4rem }
  .title:has(.gates) { display: block } .gates { justify-content: start; max-width: none; margin: .2rem 0 }
  table { font-size: .75rem } th, td { padding-left: .4rem } tbody th { min-width: 3rem } thead th { font-size: .6875rem }
  .timing tr > :nth-child(2) { display: none } .x span:nth-child(2) { display: none }
}
@media print { body { background: none } .card { break-inside: avoid } }
`;
