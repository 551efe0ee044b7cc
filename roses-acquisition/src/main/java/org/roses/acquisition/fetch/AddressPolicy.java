package org.roses.acquisition.fetch;

import io.netty.util.NetUtil;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.roses.core.algebra.Location;

/** Decides which IP addresses a URL from a remote party may resolve to. */
final class AddressPolicy {
    // The special-purpose ranges of RFC 6890 and its successors that are not globally reachable.
    private static final List<CidrRange> PRIVATE_RANGES = Stream.of(
                    "0.0.0.0/8",
                    "10.0.0.0/8",
                    "100.64.0.0/10",
                    "127.0.0.0/8",
                    "169.254.0.0/16",
                    "172.16.0.0/12",
                    "192.0.0.0/24",
                    "192.168.0.0/16",
                    "198.18.0.0/15",
                    "224.0.0.0/3",
                    "64:ff9b:1::/48",
                    "fc00::/7",
                    "fe80::/9",
                    "ff00::/8")
            .map(CidrRange::parse)
            .toList();
    // IPv6 ranges that embed an IPv4 address, with the byte offset of that address. The first range includes :: and
    // ::1.
    private static final Map<CidrRange, Integer> EMBEDDED_IPV4_OFFSETS =
            Map.of(CidrRange.parse("::/80"), 12, CidrRange.parse("64:ff9b::/96"), 12, CidrRange.parse("2002::/16"), 2);

    private final Set<String> allowedHosts;

    /** {@code allowedHosts} lists the hosts, each with an optional port, that may resolve to a private address. */
    AddressPolicy(String allowedHosts) {
        this.allowedHosts =
                Set.copyOf(List.of(allowedHosts.toLowerCase(Locale.ROOT).split("[,\\s]+")));
    }

    /**
     * Returns whether {@code url} may resolve to a private address: only if its host and port equal those of one of
     * {@code configuredUrls}, or are in the allow-list.
     */
    boolean mayBePrivate(Location.Remote url, List<Location.Remote> configuredUrls) {
        String hostAndPort = url.getHostName() + ":" + url.getPort();
        return configuredUrls.stream()
                        .anyMatch(configuredUrl ->
                                hostAndPort.equals(configuredUrl.getHostName() + ":" + configuredUrl.getPort()))
                || allowedHosts.contains(hostAndPort)
                || allowedHosts.contains(url.getHostName());
    }

    static boolean isPrivate(byte[] address) {
        return PRIVATE_RANGES.stream().anyMatch(range -> range.contains(address))
                || EMBEDDED_IPV4_OFFSETS.entrySet().stream()
                        .filter(embedding -> embedding.getKey().contains(address))
                        .anyMatch(embedding ->
                                isPrivate(Arrays.copyOfRange(address, embedding.getValue(), embedding.getValue() + 4)));
    }

    /**
     * Returns whether {@code host} is an IP address within {@code cidr}, such as 10.0.0.0/8. Returns false if
     * {@code cidr} is malformed.
     */
    static boolean isInRange(String host, String cidr) {
        byte[] address = NetUtil.createByteArrayFromIpAddressString(host);
        String[] parts = cidr.split("/(?=\\d{1,3}$)", 2);
        return address != null
                && parts.length == 2
                && NetUtil.createByteArrayFromIpAddressString(parts[0]) != null
                && CidrRange.parse(cidr).contains(address);
    }

    private record CidrRange(int addressLength, int hostBitCount, BigInteger networkPrefix) {
        static CidrRange parse(String cidr) {
            String[] parts = cidr.split("/", 2);
            byte[] networkAddress = NetUtil.createByteArrayFromIpAddressString(parts[0]);
            int hostBitCount = 8 * networkAddress.length - Integer.parseInt(parts[1]);
            return new CidrRange(
                    networkAddress.length, hostBitCount, new BigInteger(1, networkAddress).shiftRight(hostBitCount));
        }

        boolean contains(byte[] address) {
            return address.length == addressLength
                    && new BigInteger(1, address).shiftRight(hostBitCount).equals(networkPrefix);
        }
    }
}
