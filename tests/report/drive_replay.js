// Uses the replay of outages.yaml on a narrow screen. Each line that this writes is "NAME=VALUE;", for replay.c to read.
'use strict';

{
    const frame = Object.assign(document.createElement('iframe'), { src: 'report.html#t=40m1s', width: '390', height: '700' });
    const inner = () => /** @type {Window} */ (frame.contentWindow);
    const all = (/** @type {string} */ selector) =>
        /** @type {HTMLInputElement[]} */ ([...inner().document.querySelectorAll(selector)]);
    const one = (/** @type {string} */ selector) => all(selector)[0];
    const texts = (/** @type {string} */ selector) => all(selector).map(each => each.textContent);
    const box = (/** @type {string} */ selector) => one(selector).getBoundingClientRect();
    const wait = (/** @type {number} */ ms) => new Promise(resolve => setTimeout(resolve, ms));
    const write = (/** @type {string} */ name, /** @type {unknown[]} */ ...values) =>
        document.getElementById('seen')?.append(`${name}=${values.join('|')};\n`);
    const moment = () => [texts('#clock'), texts('.node.down .name')];

    /** @param {string} selector @param {string} value */
    const set = (selector, value) => {
        one(selector).value = value;
        for (const type of ['input', 'change']) one(selector).dispatchEvent(new Event(type));
    };
    /** @param {() => void} act */
    const navigate = act => new Promise(resolve => {
        inner().addEventListener('hashchange', resolve, { once: true });
        act();
    });
    const visit = (/** @type {string} */ hash) => navigate(() => (inner().location.hash = hash));

    const checkTimes = async () => {
        write('opened', ...moment(), Math.abs(box('#replay').top) < 1);
        for (const time of ['2400.9', '4200', '1h10m1s', '1h30m', '9001', 'soon', '9d']) {
            await visit(`t=${time}`);
            write(`at ${time}`, ...moment(), texts('#address-fault'));
        }
        write('the verdict has the end', one('main').textContent?.includes(`ended at ${texts('#clock')}.`));
        set('#time', '221');
        write('slid', ...moment(), inner().location.hash);
    };

    const checkMarks = () => {
        write('marks', texts('.mark .text'));
        const boxes = all('.mark').map(mark => mark.getBoundingClientRect());
        write('marks collide', boxes.some(a => boxes.some(b => a !== b && a.top === b.top && Math.abs(a.x - b.x) < a.width)));
        all('.mark').find(mark => mark.title.includes('end of degrade'))?.click();
        write('marked', ...moment(), one('#event-list').value);
        write('legend for load', one('#replay').textContent?.includes('client load'));
    };

    const checkFilters = async () => {
        const summary = one('main').textContent?.match(/Moves +(\d+)[^]*?Rebuilds +(\d+)/) ?? [];
        write('totals agree', one('#move-totals').textContent?.includes(`${summary[1]} moves, ${summary[2]} rebuilds`));
        set('#kind-filter', 'rebuild');
        write('rebuilds', [...new Set(texts('#moves td:nth-child(4)'))], all('#moves tr').length === Number(summary[2]));
        set('#node-filter', 'n-1');
        write('roles', texts('#role'), [...new Set(texts('#moves td:nth-child(5)'))].sort());
        const shown = () => [one('#time').value, one('#kind-filter').value, one('#node-filter').value, texts('#moves tr')].join();
        const [before, address] = [shown(), inner().location.hash];
        write('address', address);
        await visit('t=0&node=nobody');
        write('unknown node', texts('#address-fault'), one('#kind-filter').value);
        await navigate(() => inner().history.back());
        write('back restores', shown() === before);
    };

    const checkChoosing = async () => {
        one('#play').click();
        const [first, second] = all('#moves button');
        first.focus();
        await wait(200);
        first.dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowDown', bubbles: true }));
        write('the arrow moves the focus while playing', inner().document.activeElement === second);
        second.click();
        const [clock, address] = [texts('#clock'), inner().location.hash];
        await wait(200);
        write('chosen', texts('#play'), `${texts('#clock')}` === `${clock}`, Math.abs(box('#replay').top) < 1,
            all('#flights path.chosen').length, all('.node.chosen').length, inner().document.activeElement?.id);
        await visit('t=0');
        await visit(address);
        one('#to-row').click();
        write('shared', inner().document.activeElement === one('tr.chosen button'), texts('tr.chosen th')[0] === second.textContent);
    };

    const checkWidths = () => {
        one('#move-list .scroll').scrollLeft = 300;
        write('row names stay', one('#move-list .scroll').scrollLeft, box('#moves th').x === box('#move-list .scroll').x);
        for (const width of ['390', '1024']) {
            frame.width = width;
            write(`cut at ${width}`, all('#status, #event').some(line => line.scrollWidth > line.clientWidth));
        }
    };

    frame.addEventListener('load', async () => {
        await checkTimes();
        checkMarks();
        await checkFilters();
        await checkChoosing();
        checkWidths();
    }, { once: true });
    document.body.append(frame);
}
