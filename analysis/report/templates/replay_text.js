// How the replay writes into the page. Names reach it through textContent alone.
/* exported byId, say, add, addShape, showBytes, showTime, showClock, showCount, parseTime */
'use strict';

/** @type {Record<string, number>} */
const SECONDS_IN = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86400, w: 604800 };

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 */
function byId(id, type) {
    const element = document.getElementById(id);
    if (!(element instanceof type)) throw new Error(`the page lacks #${id}`);
    return element;
}

/** @param {string} id @param {string} text */
function say(id, text) {
    byId(id, HTMLElement).textContent = text;
}

/** @param {Element} parent @param {string} tag */
function add(parent, tag, className = '', text = '') {
    return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

/** @param {Element} parent @param {string} tag @param {Record<string, string | number>} attributes */
function addShape(parent, tag, attributes) {
    const shape = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, String(value));
}

/** @param {number} bytes */
function showBytes(bytes) {
    const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 5);
    return `${Number((bytes / 1024 ** power).toFixed(1))} ${['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'][power]}`;
}

/** Rounds as units_time does, which writes the verdict's times. @param {number} seconds */
function showTime(seconds) {
    if (seconds > 0 && seconds < 0.99995) return `${Number((seconds * 1000).toFixed(1))}ms`;
    if (seconds < 59.95) return `${Number(seconds.toFixed(1))}s`;
    const rounded = (/** @type {number} */ unit) => Math.round(seconds / unit) * unit;
    return showClock(rounded(1) < 3600 ? rounded(1) : rounded(60) < 86400 ? rounded(60) : rounded(3600));
}

/** Never rounds up, so the time of an event is not shown before it has happened. @param {number} seconds */
function showClock(seconds) {
    if (seconds < 60) return `${Math.floor(seconds * 10) / 10}s`;
    const parts = [seconds / 86400, (seconds / 3600) % 24, (seconds / 60) % 60, seconds % 60].map(Math.floor);
    return parts.flatMap((part, i) => (part ? [part + 'dhms'[i]] : [])).join(' ');
}

/** @param {number} count @param {string} one */
function showCount(count, one, many = `${one}s`) {
    return `${count} ${count === 1 ? one : many}`;
}

/** @param {string} text such as "2400", "40m" or "1h 30m" @returns {number} seconds, or NaN */
function parseTime(text) {
    const packed = text.trim().toLowerCase();
    if (/^\d+(\.\d+)?$/.test(packed)) return Number(packed);
    const part = /(\d+(?:\.\d+)?) *(ms|[smhdw]) */g;
    if (!packed || packed.replace(part, '')) return NaN;
    const seconds = [...packed.matchAll(part)].reduce((sum, [, count, unit]) => sum + Number(count) * SECONDS_IN[unit], 0);
    return Math.round(seconds * 1000) / 1000;
}
