package org.roses.evaluation.plan;

import java.util.Locale;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.evaluation.factorization.Factorizer;
import org.roses.evaluation.factorization.Sta;
import org.roses.evaluation.factorization.Vca;
import org.roses.evaluation.factorization.Vcb;

/**
 * Options for building and running plans.
 *
 * @param algorithm the factorizer's name
 * @param indexed true for the indexed cost model, false for the scan cost model
 */
public record PlanOptions(String algorithm, Factorizer factorizer, boolean indexed) {
    public static PlanOptions of(Settings settings) {
        String algorithm = settings.get(Setting.ALGORITHM).toLowerCase(Locale.ROOT);
        Factorizer factorizer = switch (algorithm) {
            case "sta" -> new Sta(settings.get(Setting.STA_DEPTH));
            case "vca" -> new Vca();
            case "vcb" -> new Vcb();
            default -> Factorizer.NONE;
        };
        return new PlanOptions(
                algorithm, factorizer, settings.get(Setting.COST_MODEL).equalsIgnoreCase("indexed"));
    }

    public String getCostModelName() {
        return indexed ? "indexed" : "scan";
    }
}
