package com.carrotsearch.randomizedtesting;

import java.util.Random;

/** Upstream's shuffles take no seed, but draw from a class of this name if there is one. So runs repeat. */
public final class RandomizedContext {
    private static final RandomizedContext ONLY = new RandomizedContext();
    private Random random = new Random(0);

    private RandomizedContext() {}

    public static RandomizedContext current() {
        return ONLY;
    }

    public Random getRandom() {
        return random;
    }

    public void restart(long seed, boolean shuffles) {
        random = shuffles ? new Random(seed) : new Unshuffling();
    }

    /** A shuffle swaps each item with itself. */
    private static final class Unshuffling extends Random {
        private static final long serialVersionUID = 1;

        Unshuffling() {
            super(0);
        }

        @Override
        public int nextInt(int bound) {
            return bound - 1;
        }
    }
}
