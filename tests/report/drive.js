// Each line that this writes is "NAME=VALUE;", for page.c to read.
'use strict';

/** @param {string} name @param {unknown} value */
function note(name, value) {
    document.getElementById('seen')?.append(`${name}=${value};\n`);
}

/** @param {Document} page */
async function drive(page) {
    const control = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (page.getElementById(id));
    const texts = (/** @type {string} */ selector) => [...page.querySelectorAll(selector)].map(each => each.textContent);
    const choose = (/** @type {string} */ id, /** @type {string} */ value, /** @type {string} */ event) => {
        control(id).value = value;
        control(id).dispatchEvent(new Event(event));
    };
    for (const step of ['0', '200', '1000']) {
        choose('time', step, 'input');
        note(`clock at ${step}`, texts('#clock'));
        note(`down at ${step}`, texts('.node.down .name'));
        note(`arcs at ${step}`, texts('#flights path').length);
    }
    note('scripts', page.scripts.length);
    note('nodes', texts('.node').length);
    note('groups', texts('#cluster h3'));
    note('rows', texts('#moves tr').length);
    choose('data-filter', texts('#data-filter option')[1] ?? '', 'change');
    note('shards of the first data set', texts('#moves th'));
    choose('data-filter', '', 'change');
    /** @type {HTMLElement} */ ([...page.querySelectorAll('.node')].at(-1)).click();
    note('rows of the last node', texts('#moves tr').length);

    control('play').click();
    await new Promise(resolve => setTimeout(resolve, 300));
    control('play').click();
    note('playing starts again', Number(control('time').value) > 0 && Number(control('time').value) < 1000);
}

const reportFrame = Object.assign(document.createElement('iframe'), { src: 'report.html', width: '1200' });
reportFrame.addEventListener('load', () => reportFrame.contentDocument && drive(reportFrame.contentDocument));
document.body.append(reportFrame);
