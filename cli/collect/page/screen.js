// What the page shows of one row: all jobs, a group, a job or a process.
import {AMOUNTS, meter} from './amounts.js';
import {byId, card, facts, make, note, tiles} from '../../page/dom.js';
import {counted} from '../../page/format.js';
import {LIST_TITLES, LiveList, amountsOf} from './lists.js';

/** @param {LiveRow} row */
function titleOf(row) {
    if (row.kind === 'all')
        return 'Live I/O';
    if (row.kind === 'process')
        return row.rank < 0 ? `Process ${row.id}` : `Rank ${row.rank}`;
    return `${LIST_TITLES[row.kind].slice(0, -1)} ${row.id || row.name}`;
}

/** @param {Rates} rates */
function verdictOf({row, hotspot, has_rates: hasRates}) {
    if (row.count === 0)
        return 'The collector knows of no job.';
    if (!hotspot)
        return hasRates ? 'No job is making metadata calls.' : 'Taking a second sample.';
    return `Most metadata calls: ${hotspot.user} on ${hotspot.mount}, ${
        AMOUNTS.metadata.rate(hotspot.rate)}/s`;
}

/** @param {LiveRow} row */
function standingOf(row) {
    if (row.kind === 'process')
        return `${row.id}, ${row.state}`;
    return `${row.running} of ${row.kind === 'job' ? counted(row.count, 'process', 'processes') :
        counted(row.count, 'job')} running`;
}

/** @param {LiveRow} row */
function factsOf({id, name, phase, labels}) {
    return facts([['Command', id && name && make('code', '', name)], ['User', labels.user],
                  ['Name', labels.job_name], ['Account', labels.account],
                  ['Partition', labels.partition], ['Step', labels.step],
                  ['Array', labels.array_job], ['Array task', labels.array_task],
                  ['Phase', phase]]);
}

export class LiveScreen {
    /** @param {Rates} first @param {(amount: Amount) => void} onSort */
    constructor({row, job}, onSort) {
        const kinds = /** @type {Kind[]} */ (Object.keys(LIST_TITLES));

        this.key = row.key;
        this.standing = note('');
        this.about = make('div', '');
        this.meters = make('div', '');
        this.caveat = make('p', 'note alarm');
        this.lists = kinds.map(kind => ({kind, list: new LiveList(kind, row, onSort)}));

        document.title = titleOf(row);
        byId('links').replaceChildren(make('a', {href: '#0'}, 'All jobs'));
        for (const place of [job, row])
            if (place && place.kind !== 'all')
                byId('links').append(make('a', {href: `#${place.key}`}, titleOf(place)));

        byId('screen').replaceChildren(make('h1', '', titleOf(row)), this.standing,
                                       card('', this.about, this.meters, this.caveat),
                                       ...this.lists.map(({list}) => list.element));
    }

    /** @param {Rates} rates */
    show(rates) {
        const {row} = rates;
        const about = row.kind === 'all' ? make('p', 'verdict', verdictOf(rates)) : factsOf(row);

        // Text that stays the same keeps the reader's selection.
        if (about.textContent !== this.about.textContent)
            this.about.replaceChildren(about);
        this.standing.textContent = standingOf(row);
        this.meters.replaceChildren(
            tiles(amountsOf(row.kind).map(amount => [AMOUNTS[amount].title, meter(row, amount)])));
        this.caveat.hidden = !rates.caveat;
        this.caveat.textContent = `Note: ${rates.caveat}.`;
        this.lists.forEach(({kind, list}) => list.show(rates.lists[kind]));
    }
}
