package org.roses.acquisition.fetch;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Inserts a CR before each bare LF that frames a chunk of an HTTP/1.1 response, because Netty's decoder rejects those
 * even in its lenient mode. Chunk data passes unchanged and is not copied.
 */
final class ChunkLineNormalizer extends ChannelInboundHandlerAdapter {
    private static final int MAX_LINE_PREFIX_LENGTH = 256;
    private static final Pattern INTERIM_STATUS = Pattern.compile("HTTP/\\S+ +1\\d\\d");
    private static final Pattern CHUNKED_HEADER = Pattern.compile("(?i)transfer-encoding *:.*chunked");
    private static final Pattern CHUNK_SIZE = Pattern.compile("\\p{XDigit}{1,15}");

    private final StringBuilder line = new StringBuilder();
    private State state = State.STATUS_LINE;
    private boolean chunked;
    private boolean afterCarriageReturn;
    private long remainingDataBytes;

    private enum State {
        STATUS_LINE,
        HEADER_LINE,
        SIZE_LINE,
        /** The data of a chunk, and the line break after it. */
        DATA,
        PASS_THROUGH
    }

    /** Must be called on the channel's event loop before each request. */
    void expectResponse() {
        state = State.STATUS_LINE;
        chunked = false;
        remainingDataBytes = 0;
        line.setLength(0);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (!(message instanceof ByteBuf buffer)) {
            context.fireChannelRead(message);
            return;
        }
        int index = buffer.readerIndex();
        while (index < buffer.writerIndex() && state != State.PASS_THROUGH) {
            if (remainingDataBytes > 0) {
                int byteCount = (int) Math.min(remainingDataBytes, buffer.writerIndex() - index);
                remainingDataBytes -= byteCount;
                index += byteCount;
                continue;
            }
            char character = (char) buffer.getUnsignedByte(index);
            if (character == '\n') {
                if (!afterCarriageReturn && (state == State.SIZE_LINE || state == State.DATA)) {
                    context.fireChannelRead(buffer.readRetainedSlice(index - buffer.readerIndex()));
                    context.fireChannelRead(Unpooled.wrappedBuffer(new byte[] {'\r'}));
                }
                state = processLine(line.toString().strip());
                line.setLength(0);
            } else if (line.length() < MAX_LINE_PREFIX_LENGTH) {
                line.append(character);
            }
            afterCarriageReturn = character == '\r';
            index++;
        }
        context.fireChannelRead(buffer);
    }

    /** Returns the state after the line {@code text}. Netty reports a malformed response. */
    private State processLine(String text) {
        return switch (state) {
            // The lines of an interim response are skipped until the next status line.
            case STATUS_LINE ->
                text.startsWith("HTTP/") && !INTERIM_STATUS.matcher(text).lookingAt() ? State.HEADER_LINE : state;
            case HEADER_LINE -> {
                chunked |= CHUNKED_HEADER.matcher(text).lookingAt();
                yield !text.isEmpty() ? state : chunked ? State.SIZE_LINE : State.PASS_THROUGH;
            }
            case SIZE_LINE -> {
                Matcher size = CHUNK_SIZE.matcher(text);
                remainingDataBytes = size.lookingAt() ? Long.parseLong(size.group(), 16) : 0;
                yield remainingDataBytes > 0 ? State.DATA : State.PASS_THROUGH;
            }
            case DATA -> State.SIZE_LINE;
            case PASS_THROUGH -> state;
        };
    }
}
