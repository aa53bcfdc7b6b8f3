// The section on call sites: a flame graph of the sampled stacks, callers on top, and a table.
import {choose, follow, link, menu} from '../../page/address.js';
import {card, legend, make, note} from '../../page/dom.js';
import {percent, seconds, sum} from '../../page/format.js';
import {sitePlace, siteWords} from '../../page/run.js';
import {FEW_ROWS, Table, numberColumn, pathColumn, textColumn} from '../../page/table.js';

/** By enum ownership. */
const OWNER_COLOURS = ['runtime', 'package', 'program'];

/** Of the width; a narrower box shows once its caller is chosen. */
const NARROWEST_BOX = 0.003;

/**
 * @typedef {object} Box
 * @property {string} key its place's row, or its kind of call
 * @property {string} label @property {string} words @property {string} colour
 * @property {number} time
 * @property {Box | undefined} caller @property {Map<string, Box>} callees
 */

/** @param {Finding} finding */
export function flameLink({rule, sites}) {
    return sites.length > 0 && make('p', 'note',
        link('call-sites', {flame: rule, 'flame-zoom': ''}, 'Its stacks in the flame graph'));
}

/** @param {Stacks} stacks @param {number} row from 1 */
function placeAt({places}, row) {
    return {function: places.function[row - 1], file: places.file[row - 1],
            line: places.line[row - 1], ownership: places.ownership[row - 1]};
}

/**
 * The rows of a sample's places, outermost first.
 * @param {Stacks} stacks @param {number} sample @param {boolean} hasRuntime
 */
function stackOf({frames, places, samples}, sample, hasRuntime) {
    const rows = [];

    for (let frame = samples.frame[sample]; frame; frame = frames.caller[frame - 1]) {
        const row = frames.place[frame - 1];

        if (hasRuntime || places.ownership[row - 1] > 0 || row === samples.site[sample])
            rows.push(row);
    }
    return rows.reverse();
}

/**
 * @param {Box} caller @param {string} key
 * @param {() => Pick<Box, 'label' | 'words' | 'colour'>} looks
 */
function calleeOf(caller, key, looks) {
    const box = caller.callees.get(key) || {...looks(), key, time: 0, caller, callees: new Map()};

    caller.callees.set(key, box);
    return box;
}

/** @param {Stacks} stacks @param {number} row */
function placeLooks(stacks, row) {
    const place = placeAt(stacks, row);

    return {label: siteWords({...place, file: place.file.replace(/.*\//, '')}),
            words: siteWords(place), colour: OWNER_COLOURS[place.ownership]};
}

/** @param {Stacks} stacks @param {number} measure @param {boolean} hasRuntime */
function buildBoxes(stacks, measure, hasRuntime) {
    /** @type {Box} */
    const top = {key: '', label: 'all', words: 'all', colour: 'runtime', time: 0,
                 caller: undefined, callees: new Map()};

    stacks.samples.seconds.forEach((times, sample) => {
        const kind = stacks.samples.kind[sample];
        let box = top;

        if (!times[measure])
            return;

        for (const row of stackOf(stacks, sample, hasRuntime))
            box = calleeOf(box, `${row}`, () => placeLooks(stacks, row));
        box = calleeOf(box, kind, () => ({label: kind, words: `${kind} calls`, colour: 'call'}));
        for (let each = /** @type {Box | undefined} */ (box); each; each = each.caller)
            each.time += times[measure];
    });
    return top;
}

/** @param {Box} box @returns {string[]} */
function keysTo(box) {
    return box.caller ? [...keysTo(box.caller), box.key] : [];
}

/** @param {Stacks} stacks @param {number} measure */
function siteRows(stacks, measure) {
    /** @type {Map<number, number>} */
    const times = new Map();

    stacks.samples.site.forEach((row, sample) =>
        times.set(row, (times.get(row) || 0) + stacks.samples.seconds[sample][measure]));
    return [...times].filter(([, time]) => time > 0)
        .map(([row, time]) => ({...placeAt(stacks, row), time}));
}

class FlameGraph {
    /** @param {Report} report */
    constructor({stacks, summary}) {
        /** @type {[string, string][]} */
        const measures = [
            ['', 'time in calls, summed over threads'], ['stall', 'the stall that they caused'],
            ...summary.findings.map(finding => /** @type {[string, string]} */ (
                [finding.rule, `the finding: ${finding.message}`]))];

        this.stacks = stacks;
        this.measure = 0;
        this.hasRuntime = false;
        this.zoom = '';
        this.top = buildBoxes(stacks, 0, false);
        this.graph = make('div', {class: 'flame', role: 'group', 'aria-label': 'Flame graph'});
        this.sites = new Table('call sites', siteRows(stacks, 0), [
            textColumn('Function', site => site.function),
            pathColumn('File', sitePlace),
            numberColumn('Time', site => site.time, seconds),
            numberColumn('Share', site => site.time / this.top.time, percent),
        ], {sort: 'Time', searches: stacks.places.line.length > FEW_ROWS});

        this.controls = make('div', 'controls',
            menu('flame', 'Widths are', measures, value => this.rebuild(
                measures.findIndex(measure => measure[0] === value), this.hasRuntime)),
            menu('frames', 'Frames', [['', "without the runtime's"], ['all', 'all']],
                 value => this.rebuild(this.measure, Boolean(value))));
        follow('flame-zoom', value => {
            this.zoom = value;
            this.draw();
        });
    }

    /** @param {number} measure @param {boolean} hasRuntime */
    rebuild(measure, hasRuntime) {
        if (measure === this.measure && hasRuntime === this.hasRuntime)
            return;

        this.measure = measure;
        this.hasRuntime = hasRuntime;
        this.top = buildBoxes(this.stacks, this.measure, this.hasRuntime);
        this.sites.setRows(siteRows(this.stacks, this.measure));
        this.draw();
    }

    /** @param {Box} box @param {number} share of its caller's width */
    boxElement(box, share) {
        const words = `${box.words}: ${seconds(box.time)}, ${percent(box.time / this.top.time)}`;
        const button = make('button', {type: 'button', title: words, 'aria-label': words},
                            `${box.label} `, make('span', '', seconds(box.time)));
        const element = make('div', 'box', button);

        button.style.background = `var(--${box.colour})`;
        button.addEventListener('click', () => choose(button, {'flame-zoom': keysTo(box).join()}));
        element.style.width = `${100 * share}%`;
        return element;
    }

    /** @param {Box} box @param {number} share @param {number} least seconds */
    branch(box, share, least) {
        const element = this.boxElement(box, share);
        const callees = [...box.callees.values()].filter(callee => callee.time >= least);

        element.append(make('div', '', ...callees.sort((a, b) => b.time - a.time).map(
            callee => this.branch(callee, callee.time / box.time, least))));
        return element;
    }

    /** The chosen box takes the whole width, under its callers, and keeps the focus. */
    draw() {
        const hadFocus = this.graph.contains(document.activeElement);
        const chosenBox = this.zoom.split(',').reduce(
            (box, key) => box.callees.get(key) || box, this.top);
        const branch = this.branch(chosenBox, 1, NARROWEST_BOX * chosenBox.time);

        this.graph.replaceChildren(
            this.top.time ? branch : note('No stack was taken in such calls.'));
        for (let box = chosenBox.caller; box; box = box.caller)
            this.graph.prepend(this.boxElement(box, 1));
        if (hadFocus)
            branch.querySelector('button')?.focus({preventScroll: true});
    }
}

/** @param {Report} report */
export function sitesSection(report) {
    if (!sum((report.stacks.samples.seconds || []).flat()))
        return [];

    const flame = new FlameGraph(report);

    return [card('', flame.controls, flame.graph,
                 make('p', 'note', 'Stacks are sampled, so times are estimates. Choose a box to ' +
                      'widen it.', legend([['the program', 'program'], ['packages', 'package'],
                                           ['the runtime', 'runtime'], ['the call', 'call']])),
                 flame.sites.element)];
}
