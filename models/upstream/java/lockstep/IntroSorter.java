package org.apache.lucene.util;

/**
 * Stands in for Lucene's class in lockstep, and only there. That one reorders equal items in a long array; this one
 * keeps their order, as the native model does. It is only a choice among ties.
 */
public abstract class IntroSorter extends Sorter {
    protected IntroSorter() {}

    @Override
    public final void sort(int from, int to) {
        for (int next = from + 1; next < to; next++) {
            for (int place = next; place > from && compare(place - 1, place) > 0; place--) {
                swap(place - 1, place);
            }
        }
    }

    @Override
    protected int compare(int left, int right) {
        setPivot(left);
        return comparePivot(right);
    }
}
