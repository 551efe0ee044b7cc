package org.roses.core.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.roses.core.algebra.Location;

class OpmlMembersTest {
    private static final String MEMBER_URL = "https://e.example/a";
    private static final Location MEMBER = Location.Remote.parse(MEMBER_URL).orElseThrow();
    private static final Location LIST = new Location.FeedList(
            Location.Remote.parse("https://e.example/list").orElseThrow());

    @Test
    void decodesMembersThatWereStoredWithoutTitles() {
        assertThat(OpmlMembers.decodeMembers(LIST, UTF_8.encode(MEMBER_URL + "\nftp://invalid")))
                .isEqualTo(Map.of(MEMBER, List.of()));
    }

    @Test
    void titleLinesAreNoMemberUrls() {
        ByteBuffer encoded = OpmlMembers.encodeOutlines(List.of(
                new OpmlMembers.Outline(MEMBER_URL, List.of("A b", "https://e.example/c")),
                new OpmlMembers.Outline("ftp://invalid", List.of("D"))));
        assertThat(OpmlMembers.decodeMembers(LIST, encoded))
                .isEqualTo(Map.of(MEMBER, List.of("A b", "https://e.example/c")));
        for (Location list : List.of(LIST, new Location.FeedList(new Location.File(Path.of("/list.opml"))))) {
            assertThat(UTF_8.decode(encoded.duplicate()).toString().lines())
                    .flatMap(line ->
                            OpmlMembers.resolveMember(list, line).stream().toList())
                    .containsExactly(MEMBER);
        }
    }

    @Test
    void changedTitleUpdatesMember() {
        SourceRegistry registry = new SourceRegistry();
        registry.declareSources(
                List.of(new Source(LIST, List.of(), SourceOptions.NONE)), List.of(), _ -> Map.of(MEMBER, List.of()));
        assertThat(registry.updateMembers(LIST, Map.of(MEMBER, List.of("A"))).addedOrChanged())
                .map(Source::listTitles)
                .containsExactly(List.of("A"));
        assertThat(registry.updateMembers(LIST, Map.of(MEMBER, List.of("A"))).addedOrChanged())
                .isEmpty();
    }
}
