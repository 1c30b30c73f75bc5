// The view as the part of the address after "#", so that it can be shared and Back returns to it.
/* exported readAddress, writeAddress, writeAddressSoon */
'use strict';

/** Browsers refuse changes of the address that come as fast as a held key repeats. */
const ADDRESS_DELAY_MS = 400;

/** A series of steps of the slider makes one entry in the history. */
const sliding = { hasEntry: false, timer: 0 };

function addressOfView() {
    const fields = new URLSearchParams({ t: String(view.time) });
    for (const key of FILTERS) if (view[key]) fields.set(key, view[key]);
    if (view.move) fields.set('move', String(view.move.number));
    if (view.page > 1 || view.move) fields.set('page', String(view.page));
    return `#${fields}`;
}

function endSliding() {
    clearTimeout(sliding.timer);
    sliding.hasEntry = false;
}

function writeAddress() {
    endSliding();
    say('address-fault', '');
    if (addressOfView() !== (location.hash || '#t=0')) history.pushState('view', '', addressOfView());
}

function writeAddressSoon() {
    clearTimeout(sliding.timer);
    if (sliding.hasEntry) sliding.timer = setTimeout(() => history.replaceState('view', '', addressOfView()), ADDRESS_DELAY_MS);
    else writeAddress();
    sliding.hasEntry = true;
}

/** Sets the view, and says what it could not follow. @returns {boolean} whether the address has a view */
function readAddress() {
    endSliding();
    const fields = new URLSearchParams(location.hash.slice(1));
    const faults = [];
    for (const key of FILTERS) {
        const value = fields.get(key) ?? '';
        const isOffered = [...byId(`${key}-filter`, HTMLSelectElement).options].some(option => option.value === value);
        view[key] = isOffered ? value : '';
        if (!isOffered) faults.push(`This page has no ${key} "${value}".`);
    }
    view.move = moves[Number(fields.get('move')) - 1];
    if (fields.has('move') && !view.move) faults.push(`This page has no move "${fields.get('move')}".`);
    view.page = Math.trunc(Number(fields.get('page'))) || (view.move ? pageOf(view.move) : 1);

    const text = fields.get('t');
    const time = text === null ? (view.move ? middleOf(view.move) : 0) : parseTime(text);
    if (Number.isNaN(time)) faults.push(`"${text}" is not a time, such as 2400, 40m or 1h30m.`);
    if (time > replay.end && showTime(time) !== replay.endText) faults.push(`The run ends at ${replay.endText}, before ${text}.`);
    view.time = Math.min(time || 0, replay.end);
    say('address-fault', faults.join(' '));
    return ['t', 'move', 'page', ...FILTERS].some(key => fields.has(key));
}
