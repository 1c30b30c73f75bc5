// Each line that this writes is "FOLDER: WHAT WAS SEEN;", for glance.c to read.
'use strict';

/** @param {Element} box A table's box, which this scrolls to its end. */
function keepsRowNames(box) {
    box.scrollLeft = box.scrollWidth;
    const edges = box.getBoundingClientRect();
    return [...box.querySelectorAll('tr > th:first-child')].every(name => {
        const { left, width } = name.getBoundingClientRect();
        return Math.abs(left - edges.left) < 1 && width < edges.width / 2;
    });
}

/** @param {string} folder @param {Document} page */
function glance(folder, page) {
    const verdict = page.querySelector('main > #verdict:first-child');
    const wide = [...page.querySelectorAll('.scroll')].filter(box => box.scrollWidth > box.clientWidth);
    const seen = [
        verdict?.querySelector('strong')?.textContent,
        (verdict?.getBoundingClientRect().bottom ?? Infinity) < 700 ? 'on the first screen' : 'too low',
        page.documentElement.scrollWidth > page.documentElement.clientWidth ? 'overflows' : 'fits',
        wide.every(keepsRowNames) ? 'names stay' : 'names scroll away',
        [...page.querySelectorAll('td')].some(cell => cell.textContent === 'null') ? 'a null' : 'no null',
    ];
    document.getElementById('seen')?.append(`${folder}: ${seen.join(', ')};\n${folder} scrolls: ${wide.length > 0};\n`);
}

for (const folder of location.hash.slice(1).split(',')) {
    const frame = Object.assign(document.createElement('iframe'), { src: `${folder}/report.html`, width: '390' });
    frame.addEventListener('load', () => frame.contentDocument && glance(folder, frame.contentDocument));
    document.body.append(frame);
}
