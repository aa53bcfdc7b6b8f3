// Bar charts, drawn by Chart.js once they come near the view.
import {make} from './dom.js';
import {bytes, count, hours, largest, roundBytesStep, roundStep, seconds, sum,
        terse} from './format.js';
import {colour, isPrinting, onThemeChange} from './theme.js';

/**
 * @typedef {object} Bars
 * @property {string[]} labels
 * @property {{name: string, colour: string, values: number[]}[]} series
 * @property {'calls' | 'bytes' | 'seconds' | 'rank-hours'} unit
 * @property {string} [valueTitle] by default the unit
 * @property {string} [labelTitle]
 * @property {boolean} [lies] its bars are horizontal
 * @property {boolean} [stacks]
 */

const COMPACT = new Intl.NumberFormat('en-US', /** @type {object} */ ({notation: 'compact'}));
const UNIT_FORMATS = {
    calls: {tick: COMPACT.format, tip: (/** @type {number} */ calls) => `${count(calls)} calls`},
    bytes: {tick: bytes, tip: bytes},
    seconds: {tick: seconds, tip: seconds},
    'rank-hours': {tick: hours, tip: hours},
};
const LONGEST_LABEL = 24;

/** @param {Bars} bars */
function valueStep(bars) {
    const most = largest(bars.labels.map((_, index) =>
        (bars.stacks ? sum : largest)(bars.series.map(series => series.values[index])))) || 1;
    const step = (bars.unit === 'bytes' ? roundBytesStep : roundStep)(most, 5);

    return bars.unit === 'calls' ? Math.max(step, 1) : step;
}

/** @param {Bars} bars */
function chartScales(bars) {
    const faint = () => colour('faint');
    const line = () => colour('line');
    const axis = (/** @type {string | undefined} */ text, /** @type {object} */ ticks) => ({
        stacked: bars.stacks,
        title: {display: Boolean(text), text, color: faint},
        ticks: {color: faint, ...ticks},
    });
    const values = {
        ...axis(bars.valueTitle || bars.unit, {
            stepSize: valueStep(bars),
            maxRotation: 0,
            callback: (/** @type {number} */ value) => terse(UNIT_FORMATS[bars.unit].tick(value)),
        }),
        grid: {color: line, drawBorder: false},
    };
    const labels = {
        ...axis(bars.labelTitle, {
            autoSkip: bars.labels.length > 12 && !bars.lies,
            callback: (/** @type {number} */ index) => bars.labels[index].length > LONGEST_LABEL ?
                `…${bars.labels[index].slice(1 - LONGEST_LABEL)}` : bars.labels[index],
        }),
        grid: {display: false, borderColor: line},
    };

    return bars.lies ? {x: values, y: labels} : {x: labels, y: values};
}

/**
 * A plugin that writes each lying bar's value at its end, since small bars can't be read.
 * @param {Bars} bars
 */
function valueLabels(bars) {
    const format = bars.unit === 'calls' ? count : UNIT_FORMATS[bars.unit].tip;

    /** @param {Chart} chart */
    function afterDatasetsDraw(chart) {
        const shown = [...bars.series.keys()].filter(index => chart.isDatasetVisible(index));

        chart.ctx.save();
        chart.ctx.fillStyle = colour('faint');
        chart.ctx.font = `12px ${Chart.defaults.font.family}`;
        chart.ctx.textBaseline = 'middle';
        for (const index of bars.stacks ? shown.slice(-1) : shown) {
            chart.getDatasetMeta(index).data.forEach(({x, y}, row) => {
                const parts = bars.stacks ? shown : [index];
                const value = sum(parts.map(part => bars.series[part].values[row]));

                chart.ctx.fillText(format(value), x + 5, y);
            });
        }
        chart.ctx.restore();
    }

    return {id: 'values', afterDatasetsDraw};
}

/** @param {Bars} bars */
function chartSettings(bars) {
    const datasets = bars.series.map(series => ({
        label: series.name,
        data: series.values,
        backgroundColor: colour(series.colour),
        borderRadius: bars.stacks ? 0 : 2,
        maxBarThickness: bars.lies ? 20 : 44,
    }));
    const label = (/** @type {{dataset: {label: string}, raw: number}} */ item) =>
        `${item.dataset.label}: ${UNIT_FORMATS[bars.unit].tip(item.raw)}`;

    return {
        type: 'bar',
        data: {labels: bars.labels, datasets},
        plugins: bars.lies ? [valueLabels(bars)] : [],
        options: {
            layout: {padding: {right: bars.lies ? 60 : 0}},
            animation: false,
            maintainAspectRatio: false,
            indexAxis: bars.lies ? 'y' : 'x',
            interaction: {mode: 'index', intersect: false, axis: bars.lies ? 'y' : 'x'},
            scales: chartScales(bars),
            plugins: {
                legend: {display: datasets.length > 1, align: 'end',
                         labels: {color: colour('faint'), boxWidth: 10, boxHeight: 10}},
                tooltip: {callbacks: {label}},
            },
        },
    };
}

/**
 * Its numbers in words, for those who can't see it.
 * @param {Bars} bars
 */
function chartText(bars) {
    return bars.labels.flatMap((label, index) => bars.series
        .filter(series => series.values[index])
        .map(series => `${label}, ${series.name}: ${
            UNIT_FORMATS[bars.unit].tip(series.values[index])}`)).join('; ');
}

/**
 * `show` replaces what it shows.
 * @param {Bars} bars
 */
export function barChart(bars) {
    const canvas = make('canvas', {role: 'img'});
    const element = make('div', 'chart', canvas);
    /** @type {Chart | undefined} */
    let chart;

    function draw() {
        if (chart)
            chart.destroy();
        Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
        chart = new Chart(canvas, chartSettings(bars));
    }

    /** @param {Bars} next */
    function show(next) {
        const thickness = next.stacks ? 26 : 8 + 14 * next.series.length;
        const frame = next.series.length > 1 ? 88 : 58;

        bars = next;
        element.style.height = `${bars.lies ? frame + thickness * bars.labels.length : 250}px`;
        canvas.setAttribute('aria-label', chartText(bars));
        if (chart)
            draw();
    }

    new IntersectionObserver(changes => {
        if (!chart && changes.some(change => change.isIntersecting))
            draw();
    }, {rootMargin: '1000px'}).observe(element);
    onThemeChange(() => element.isConnected && (chart || isPrinting()) && draw());
    show(bars);
    return Object.assign(element, {show});
}
