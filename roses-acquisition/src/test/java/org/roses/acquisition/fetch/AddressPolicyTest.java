package org.roses.acquisition.fetch;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.util.NetUtil;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.algebra.Location;

/** Tests address classification without opening any connection. */
class AddressPolicyTest {
    private static Location.Remote parseUrl(String url) {
        return Location.Remote.parse(url).orElseThrow();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "127.8.0.1",
                "0.0.0.0",
                "10.1.2.3",
                "172.31.0.1",
                "192.168.0.1",
                "169.254.1.1",
                "100.64.0.1",
                "255.255.255.255",
                "::",
                "::1",
                "fd00::1",
                "fe80::1",
                "::ffff:10.0.0.1",
                "64:ff9b::7f00:1",
                "2002:c0a8:1::"
            })
    void classifiesAddressAsPrivate(String address) {
        assertThat(AddressPolicy.isPrivate(NetUtil.createByteArrayFromIpAddressString(address)))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"203.0.113.9", "172.32.0.1", "100.128.0.1", "2001:db8::1", "64:ff9b::cb00:7109"})
    void classifiesAddressAsPublic(String address) {
        assertThat(AddressPolicy.isPrivate(NetUtil.createByteArrayFromIpAddressString(address)))
                .isFalse();
    }

    @Test
    void allowsPrivateAddressOnlyForConfiguredOrAllowListedHost() {
        AddressPolicy policy = new AddressPolicy("Bridge.example, other.example:81");
        Location.Remote configuredUrl = parseUrl("http://home.example/feed");
        assertThat(Stream.of(
                                "http://HOME.example:80/x",
                                "https://home.example/",
                                "http://bridge.example:9/",
                                "http://other.example:81/",
                                "http://other.example/")
                        .map(url -> policy.mayBePrivate(parseUrl(url), List.of(configuredUrl))))
                .containsExactly(true, false, true, true, false);
    }
}
