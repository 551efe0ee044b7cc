package org.roses.core.regex;

import com.google.re2j.Pattern;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.roses.core.regex.WordCharacters.Guard;

/**
 * The NFA that RE2/J compiles from a pattern. RE2/J has no API for it, so this class alone reads it by reflection.
 *
 * @param instructions the instructions, by program counter
 * @param isAnchored whether every match starts at the beginning of the text
 * @param characterSets the distinct sets that instructions consume, each as pairs of first and last code point
 */
record Re2Program(List<Instruction> instructions, int start, boolean isAnchored, List<IntList> characterSets) {
    // The conditions of an assertion, as RE2/J encodes them.
    static final int BEGIN_LINE = 1;
    static final int END_LINE = 2;
    static final int BEGIN_TEXT = 4;
    static final int END_TEXT = 8;
    static final int WORD_BOUNDARY = 16;
    static final int NO_WORD_BOUNDARY = 32;
    // The conditions that replace the groups of {@link WordCharacters}.
    static final int BEFORE_WORD = 64;
    static final int BEFORE_NON_WORD = 128;
    static final int WORD_CONDITIONS = WORD_BOUNDARY | NO_WORD_BOUNDARY | BEFORE_WORD | BEFORE_NON_WORD;

    private static final int FOLD_CASE = 1;

    enum Opcode {
        /** Continues at {@code next} and, with lower priority, at {@code operand}. */
        SPLIT,
        /** Continues at {@code next} if all conditions in the bit mask {@code operand} hold. */
        ASSERT,
        /** Consumes a character of the set with index {@code operand} and continues at {@code next}. */
        CONSUME,
        MATCH,
        FAIL
    }

    record Instruction(Opcode opcode, int next, int operand) {}

    static Re2Program compile(String pattern) {
        WordCharacters.RewrittenPattern rewritten = WordCharacters.rewriteClasses(pattern);
        try {
            return readProgram(readField(Pattern.compile(rewritten.text()), "re2"), rewritten.guards());
        } catch (ReflectiveOperationException exception) {
            throw new LinkageError("This version of RE2/J has an unsupported program representation.", exception);
        }
    }

    private static Re2Program readProgram(Object re2, List<Guard> guards) throws ReflectiveOperationException {
        Object program = readField(re2, "prog");
        Object[] sources = (Object[]) readField(program, "inst");
        int instructionCount = (int) readField(program, "instSize");
        List<Instruction> instructions = new ArrayList<>();
        Map<IntList, Integer> setIndexes = new LinkedHashMap<>();
        for (int counter = 0; counter < instructionCount; counter++) {
            Object source = sources[counter];
            int next = (int) readField(source, "out");
            int operand = (int) readField(source, "arg");
            int opcode = (int) readField(source, "op");
            instructions.add(
                    switch (opcode) {
                        case 1, 2 -> new Instruction(Opcode.SPLIT, next, operand);
                        // Group n starts with capture 2n and ends with capture 2n + 1.
                        case 3 ->
                            new Instruction(
                                    Opcode.ASSERT, next, operand % 2 == 0 ? toConditions(guards.get(operand / 2)) : 0);
                        case 4 -> new Instruction(Opcode.ASSERT, next, operand);
                        case 5 -> new Instruction(Opcode.FAIL, 0, 0);
                        case 6 -> new Instruction(Opcode.MATCH, 0, 0);
                        case 7 -> new Instruction(Opcode.ASSERT, next, 0);
                        case 8, 9, 10, 11 -> {
                            int[] runes = (int[]) readField(source, "runes");
                            IntList ranges = runes.length == 1
                                    ? expandLiteral(runes[0], (operand & FOLD_CASE) != 0)
                                    : IntList.of(runes);
                            int setIndex = setIndexes.computeIfAbsent(ranges, _ -> setIndexes.size());
                            yield new Instruction(Opcode.CONSUME, next, setIndex);
                        }
                        default -> throw new LinkageError("RE2/J produced the unknown opcode " + opcode + ".");
                    });
        }
        return new Re2Program(
                instructions,
                (int) readField(program, "start"),
                ((int) readField(re2, "cond") & BEGIN_TEXT) != 0,
                List.copyOf(setIndexes.keySet()));
    }

    private static int toConditions(Guard guard) {
        return switch (guard) {
            case NONE -> 0;
            case WORD -> BEFORE_WORD;
            case NON_WORD -> BEFORE_NON_WORD;
        };
    }

    /** Returns the ranges of {@code codePoint} and, with {@code foldsCase}, of its case variants. */
    private static IntList expandLiteral(int codePoint, boolean foldsCase) throws ReflectiveOperationException {
        IntList ranges = IntArrayList.of(codePoint, codePoint);
        if (foldsCase) {
            Method nextVariant = Class.forName("com.google.re2j.Unicode").getDeclaredMethod("simpleFold", int.class);
            nextVariant.setAccessible(true);
            for (int variant = (int) nextVariant.invoke(null, codePoint);
                    !ranges.contains(variant);
                    variant = (int) nextVariant.invoke(null, variant)) {
                ranges.add(variant);
                ranges.add(variant);
            }
        }
        return ranges;
    }

    private static Object readField(Object owner, String name) throws ReflectiveOperationException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }
}
