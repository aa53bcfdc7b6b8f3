// The tables. Each stays in place while its rows change, and so keeps its order and its search.
import {AMOUNTS, AMOUNT_NAMES, sparkline} from './amounts.js';
import {card, make} from '../../page/dom.js';
import {bytes, count, seconds} from '../../page/format.js';
import {Table, numberColumn, pathColumn, textColumn} from '../../page/table.js';

/** @typedef {import('../../page/table.js').Column<LiveRow>} LiveColumn */

/** @type {Record<Kind, string>} in the page's order */
export const LIST_TITLES = {user: 'Users', mount: 'Mounts', job: 'Jobs', process: 'Processes',
                            file: 'Files', phase: 'Phases', app: 'Applications', array: 'Arrays'};

/** @param {LiveColumn} column @returns {LiveColumn} */
function linked(column) {
    return {...column, show: row => make('a', {href: `#${row.key}`}, column.show(row))};
}

/** @param {string} title @returns {LiveColumn} */
function runningColumn(title) {
    return {title, value: row => row.running, style: '',
            show: row => row.count ? `${count(row.running)} of ${count(row.count)}` : ''};
}

/** @param {string} title @param {string} key @returns {LiveColumn} */
function labelColumn(title, key) {
    return textColumn(title, row => row.labels[key] || '');
}

/** @param {Amount} amount @returns {LiveColumn} */
function rateColumn(amount) {
    return numberColumn(AMOUNTS[amount].column, row => row.rates[amount], AMOUNTS[amount].rate);
}

/** @returns {LiveColumn} */
function stateColumn() {
    return {title: 'State', value: row => row.state, style: 'left',
            show: row => make('span', row.state === 'running' ? '' : 'zero', row.state)};
}

/** @param {string} title @param {(row: LiveRow) => string} value @returns {LiveColumn} */
function wideColumn(title, value) {
    return textColumn(title, value, 'wide');
}

/**
 * The program's folder would push its name and its arguments out of sight.
 * @param {LiveRow} row
 */
function commandOf(row) {
    return row.name.replace(/^\/\S*\//, '');
}

/** @param {Kind} kind @param {boolean} isOverview @returns {LiveColumn[]} */
function leadingColumns(kind, isOverview) {
    const jobs = isOverview ? [runningColumn('Jobs running')] : [];

    switch (kind) {
    case 'job':
        return [linked(textColumn('Job', row => row.id)), labelColumn('User', 'user'),
                wideColumn('Name or command', row => row.labels.job_name || commandOf(row)),
                stateColumn(), runningColumn('Processes')];
    case 'process':
        return [linked(textColumn('Process', row => row.id)),
                numberColumn('Rank', row => row.rank, rank => rank < 0 ? '' : `${rank}`),
                labelColumn('Step', 'step'), wideColumn('Command', commandOf), stateColumn()];
    case 'file':
        return [pathColumn('File', row => row.name), textColumn('Layer', row => row.id)];
    case 'phase':
        return [wideColumn('Phase', row => row.name),
                textColumn('State', row => row.state === 'running' ? 'open' : ''),
                numberColumn('Count', row => row.count),
                numberColumn('Time', row => row.time, seconds)];
    case 'mount':
        return [linked(pathColumn('Mount', row => row.name)), ...jobs];
    default:
        return [linked(wideColumn(LIST_TITLES[kind].slice(0, -1), row => row.name)), ...jobs];
    }
}

/**
 * Files have no metadata calls of their own, and the observer doesn't tell a mount's stall.
 * @param {Kind | 'all'} kind @returns {Amount[]}
 */
export function amountsOf(kind) {
    if (kind === 'file')
        return ['read', 'written', 'calls'];
    if (kind === 'phase')
        return [];
    return AMOUNT_NAMES.filter(name => name !== 'stall' || kind !== 'mount');
}

export class LiveList {
    /** @param {Kind} kind @param {LiveRow} owner @param {(amount: Amount) => void} onSort */
    constructor(kind, owner, onSort) {
        const amounts = amountsOf(kind).filter(name => amountsOf(owner.kind).includes(name));
        const columns = [...leadingColumns(kind, owner.kind === 'all'), ...amounts.map(rateColumn)];

        this.amount = amounts[0];
        if (kind !== 'job' && kind !== 'process')
            columns.push(numberColumn('Read', row => row.totals.read, bytes),
                         numberColumn('Written', row => row.totals.written, bytes));
        if (this.amount)
            columns.push({title: 'History', style: '', show: row => sparkline(row, this.amount),
                          value: row => Math.max(...row.history[this.amount])});

        this.table = new Table(LIST_TITLES[kind].toLowerCase(), [], columns,
                               {sort: this.amount ? AMOUNTS[this.amount].column : 'Time',
                                searches: kind === 'job' || kind === 'process'});
        this.cut = make('p', 'note');
        this.element = card(LIST_TITLES[kind], this.table.element, this.cut);
        this.element.hidden = true;

        // The history is that of the rate by which the table was last sorted.
        this.table.view.addEventListener('click', () => {
            const title = this.table.sortedBy?.title;
            const sorted = amounts.find(name => AMOUNTS[name].column === title);

            if (sorted && sorted !== this.amount)
                onSort(this.amount = sorted);
        });
    }

    /** @param {List<LiveRow> | undefined} list */
    show(list = {total: 0, rows: []}) {
        this.element.hidden = list.total === 0;
        this.cut.hidden = list.rows.length === list.total;
        this.cut.textContent = `These are the ${count(list.rows.length)} busiest of ${
            count(list.total)}.`;
        this.table.refresh(list.rows);
    }
}
