// Writes a line for each report and width, for chart_labels.c to read: "FOLDER at WIDTH: legible;" or the faults.
'use strict';

/** @param {DOMRect} one @param {DOMRect} other */
function boxesMeet(one, other) {
    return Math.min(one.right, other.right) - Math.max(one.left, other.left) > 0.5
        && Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top) > 1;
}

/** @param {Element} figure @returns {string[]} */
function faultsOfFigure(figure) {
    const shown = [...figure.querySelectorAll('svg')].filter(svg => svg.getBoundingClientRect().width > 0);
    if (shown.length !== 1)
        return [`${shown.length} drawings are shown`];
    const frame = shown[0].getBoundingClientRect(), zoom = frame.width / shown[0].viewBox.baseVal.width;
    const texts = [...shown[0].querySelectorAll('text')].map(text => ({
        words: text.textContent,
        box: text.getBoundingClientRect(),
        size: parseFloat(getComputedStyle(text).fontSize) * zoom,
    }));
    const faults = texts.length === 0 ? ['a chart has no text'] : [];
    if (frame.right > figure.ownerDocument.documentElement.clientWidth)
        faults.push('a chart is wider than the screen');
    texts.forEach(({ words, box, size }, index) => {
        if (size < 10.8)
            faults.push(`"${words}" is ${size} px`);
        if (box.left < frame.left || box.right > frame.right || box.top < frame.top || box.bottom > frame.bottom)
            faults.push(`"${words}" is cut`);
        for (const other of texts.slice(0, index).filter(each => boxesMeet(box, each.box)))
            faults.push(`"${words}" meets "${other.words}"`);
    });
    return faults;
}

for (const folder of location.search.slice(1).split(',')) {
    const frame = Object.assign(document.createElement('iframe'), { src: `${folder}/report.html`, width: '390' });
    frame.addEventListener('load', () => {
        const figures = [...frame.contentDocument?.querySelectorAll('.charts figure') ?? []];
        for (const width of ['390', '1280']) {
            frame.width = width;
            const faults = figures.length > 0 ? figures.flatMap(faultsOfFigure) : ['no charts'];
            document.getElementById('seen')?.append(`${folder} at ${width}: ${faults.join(', ') || 'legible'};\n`);
        }
    });
    document.body.append(frame);
}
