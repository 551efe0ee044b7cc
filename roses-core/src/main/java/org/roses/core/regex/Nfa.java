package org.roses.core.regex;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.Optional;
import org.roses.core.WorkMeter;
import org.roses.core.regex.Alphabet.Kind;
import org.roses.core.regex.Re2Program.Instruction;
import org.roses.core.regex.Re2Program.Opcode;

/** Simulates a {@link Re2Program}, in time proportional to its size for each character. Immutable. */
final class Nfa {
    private static final int WORK_PER_STEP = 100;
    private static final int WORK_PER_INSTRUCTION = 8;

    private final Instruction[] instructions;
    private final int start;
    private final boolean isAnchored;
    private final Alphabet alphabet;

    Nfa(String pattern) {
        Re2Program program = Re2Program.compile(pattern);
        instructions = program.instructions().toArray(Instruction[]::new);
        start = program.start();
        isAnchored = program.isAnchored();
        boolean distinguishesWords = Arrays.stream(instructions)
                .anyMatch(instruction -> instruction.opcode() == Opcode.ASSERT
                        && (instruction.operand() & Re2Program.WORD_CONDITIONS) != 0);
        alphabet = new Alphabet(program.characterSets(), distinguishesWords);
    }

    Alphabet getAlphabet() {
        return alphabet;
    }

    boolean isAnchored() {
        return isAnchored;
    }

    /** Returns the leftmost match, and among those the one that the pattern prefers. */
    Optional<String> findFirstMatch(String text) {
        Step step = new Step();
        IntArrayList counters = new IntArrayList();
        IntArrayList matchStarts = new IntArrayList();
        int matchStart = -1;
        int matchEnd = -1;
        Kind previousKind = Kind.EDGE;
        for (int index = 0; index <= text.length() && (matchStart < 0 || !counters.isEmpty()); ) {
            int codePoint = index < text.length() ? text.codePointAt(index) : 0;
            int symbol = index < text.length() ? alphabet.getSymbol(codePoint) : Alphabet.EDGE;
            if (matchStart < 0) {
                counters.add(start);
                matchStarts.add(index);
            }
            int threadCount = counters.size();
            step.reset(previousKind, symbol);
            boolean isMatch = false;
            // A match discards the threads of lower priority.
            for (int thread = 0; thread < threadCount && !isMatch; thread++) {
                isMatch = step.advanceThread(counters.getInt(thread), counters);
                while (matchStarts.size() < counters.size()) {
                    matchStarts.add(matchStarts.getInt(thread));
                }
                if (isMatch) {
                    matchStart = matchStarts.getInt(thread);
                    matchEnd = index;
                }
            }
            step.chargeWork();
            counters.removeElements(0, threadCount);
            matchStarts.removeElements(0, threadCount);
            previousKind = alphabet.getKind(symbol);
            index += Character.charCount(codePoint);
        }
        return matchStart < 0 ? Optional.empty() : Optional.of(text.substring(matchStart, matchEnd));
    }

    /** Advances threads over one symbol, and executes each instruction at most once. Not thread-safe. */
    final class Step {
        private final long[] visited = new long[Math.ceilDiv(instructions.length, Long.SIZE)];
        private final IntArrayList stack = new IntArrayList();
        private int conditions;
        private int symbol;

        void reset(Kind previousKind, int symbol) {
            Arrays.fill(visited, 0);
            this.symbol = symbol;
            Kind kind = alphabet.getKind(symbol);
            conditions = (previousKind == Kind.WORD) == (kind == Kind.WORD)
                    ? Re2Program.NO_WORD_BOUNDARY
                    : Re2Program.WORD_BOUNDARY;
            conditions |= kind == Kind.WORD ? Re2Program.BEFORE_WORD : Re2Program.BEFORE_NON_WORD;
            conditions |= previousKind == Kind.EDGE ? Re2Program.BEGIN_TEXT | Re2Program.BEGIN_LINE : 0;
            conditions |= previousKind == Kind.NEWLINE ? Re2Program.BEGIN_LINE : 0;
            conditions |= kind == Kind.EDGE ? Re2Program.END_TEXT | Re2Program.END_LINE : 0;
            conditions |= kind == Kind.NEWLINE ? Re2Program.END_LINE : 0;
        }

        /** Reports the instructions executed since {@link #reset} to the {@link WorkMeter}. */
        void chargeWork() {
            long instructionCount = 0;
            for (long word : visited) {
                instructionCount += Long.bitCount(word);
            }
            WorkMeter.charge(WORK_PER_STEP + WORK_PER_INSTRUCTION * instructionCount);
        }

        /** Like {@link #advanceThread}, for a thread that starts before the symbol. */
        boolean startThread(IntArrayList successors) {
            return advanceThread(start, successors);
        }

        /**
         * Appends to {@code successors}, by descending priority, the program counters that the thread at
         * {@code initialCounter} reaches by consuming the symbol. Returns true as soon as it matches.
         */
        boolean advanceThread(int initialCounter, IntArrayList successors) {
            stack.clear();
            for (int counter = initialCounter; ; ) {
                if ((visited[counter >> 6] & (1L << counter)) == 0) {
                    visited[counter >> 6] |= 1L << counter;
                    Instruction instruction = instructions[counter];
                    Opcode opcode = instruction.opcode();
                    if (opcode == Opcode.CONSUME) {
                        if (alphabet.isInSet(symbol, instruction.operand())) {
                            successors.add(instruction.next());
                        }
                    } else if (opcode == Opcode.SPLIT) {
                        stack.push(instruction.operand());
                        counter = instruction.next();
                        continue;
                    } else if (opcode == Opcode.ASSERT && (instruction.operand() & ~conditions) == 0) {
                        counter = instruction.next();
                        continue;
                    } else if (opcode == Opcode.MATCH) {
                        return true;
                    }
                }
                if (stack.isEmpty()) {
                    return false;
                }
                counter = stack.popInt();
            }
        }
    }
}
