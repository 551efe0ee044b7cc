package org.roses.querybuilder;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.roses.core.Resources;
import org.roses.evaluation.explain.Explanation;
import org.roses.querybuilder.form.FeedForm;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** Compares the names, order, types and nullability of record components with those of the schemas' properties. */
class OpenApiTest {
    private static final String SCHEMA_PREFIX = "#/components/schemas/";
    private static final Map<Class<?>, String> SCALAR_TYPES = Map.of(
            String.class, "string",
            boolean.class, "boolean",
            int.class, "integer",
            Integer.class, "integer",
            long.class, "integer",
            Long.class, "integer",
            double.class, "number",
            Double.class, "number");

    /** The body types that are not the record of the same name in {@link ApiBodies}. A component names a schema. */
    private record BodyTypes(
            ApiBodies.Page<ApiBodies.Feed> feedPage,
            ApiBodies.Page<ApiBodies.SourceSummary> sourcePage,
            ApiBodies.Page<ApiBodies.SubscriptionDetails> subscriptionPage,
            ApiBodies.Page<ApiBodies.DeadLetterDetails> deadLetterPage,
            ApiBodies.DeadLetterDetails deadLetter,
            ApiBodies.SourceSummary source,
            ApiBodies.SubscriptionDetails subscription,
            ApiBodies.FeedPreview preview,
            FeedForm form,
            Explanation plan) {}

    private final JsonNode document = loadDocument();
    private final Set<List<Object>> comparedPairs = new HashSet<>();
    private final Set<Class<?>> comparedRecords = new HashSet<>();
    private final Set<String> comparedSchemas = new HashSet<>();

    @Test
    void recordsAndSchemasDescribeTheSameJson() throws ClassNotFoundException {
        for (JsonNode body : document.findValues("application/json")) {
            String name = body.required("schema").required("$ref").asString().substring(SCHEMA_PREFIX.length());
            assertMatches(findBodyType(name), Object.class, false, body.get("schema"), name);
        }
        assertThat(comparedRecords).as("records that have a schema").contains(ApiBodies.class.getDeclaredClasses());
        assertThat(comparedSchemas)
                .as("schemas that have a record")
                .containsExactlyInAnyOrderElementsOf(
                        document.at("/components/schemas").propertyNames());
    }

    private static JsonNode loadDocument() {
        LoaderOptions options = new LoaderOptions();
        options.setMaxAliasesForCollections(1_000);
        return new ObjectMapper().valueToTree(new Yaml(options).load(Resources.readString(Json.class, "openapi.yaml")));
    }

    private static Type findBodyType(String schemaName) throws ClassNotFoundException {
        for (RecordComponent component : BodyTypes.class.getRecordComponents()) {
            if (component.getName().equalsIgnoreCase(schemaName)) {
                return component.getGenericType();
            }
        }
        return Class.forName(ApiBodies.class.getName() + "$" + schemaName);
    }

    /** {@code typeArgument} replaces the type variable of the enclosing record. */
    private void assertMatches(Type type, Type typeArgument, boolean nullable, JsonNode reference, String path) {
        if (type instanceof TypeVariable<?>) {
            assertMatches(typeArgument, Object.class, nullable, reference, path);
            return;
        }
        JsonNode schema = resolveReference(reference);
        Class<?> rawType = (Class<?>) (type instanceof ParameterizedType generic ? generic.getRawType() : type);
        Type lastArgument = type instanceof ParameterizedType generic
                ? List.of(generic.getActualTypeArguments()).getLast()
                : Object.class;
        String jsonType = SCALAR_TYPES.getOrDefault(rawType, rawType == List.class ? "array" : "object");
        assertThat(getJsonTypes(schema)).as(path).isEqualTo(nullable ? List.of(jsonType, "null") : List.of(jsonType));
        if (rawType == List.class || rawType == Map.class) {
            JsonNode elementSchema = schema.required(rawType == List.class ? "items" : "additionalProperties");
            assertMatches(lastArgument, typeArgument, false, elementSchema, path + "[]");
        } else if (jsonType.equals("object") && comparedPairs.add(List.of(type, schema))) {
            Map<String, RecordComponent> components = getComponents(rawType);
            Map<String, JsonNode> properties = getProperties(schema);
            assertThat(components.keySet()).as(path).containsExactlyElementsOf(properties.keySet());
            components.forEach((name, component) -> assertMatches(
                    component.getGenericType(),
                    lastArgument,
                    isWrittenAsNull(component),
                    properties.get(name),
                    path + "." + name));
        }
    }

    private static boolean isWrittenAsNull(RecordComponent component) {
        return component.getAnnotatedType().isAnnotationPresent(Nullable.class)
                && !component.getAccessor().isAnnotationPresent(JsonInclude.class);
    }

    /** Returns the components by JSON member name, in the order in which they are written. */
    private Map<String, RecordComponent> getComponents(Class<?> recordType) {
        comparedRecords.add(recordType);
        Map<String, RecordComponent> components = new LinkedHashMap<>();
        for (RecordComponent component : recordType.getRecordComponents()) {
            JsonProperty property = component.getAccessor().getAnnotation(JsonProperty.class);
            if (component.getAccessor().isAnnotationPresent(JsonUnwrapped.class)) {
                components.putAll(getComponents(component.getType()));
            } else {
                components.put(property == null ? component.getName() : property.value(), component);
            }
        }
        return components;
    }

    private Map<String, JsonNode> getProperties(JsonNode schema) {
        Map<String, JsonNode> properties = new LinkedHashMap<>();
        schema.path("allOf").forEach(part -> properties.putAll(getProperties(resolveReference(part))));
        schema.path("properties").forEachEntry(properties::put);
        return properties;
    }

    /** A schema without {@code type} is an enumeration of strings or an object. */
    private static List<String> getJsonTypes(JsonNode schema) {
        JsonNode type = schema.path("type");
        return type.isArray()
                ? type.valueStream().map(JsonNode::asString).toList()
                : List.of(type.isString() ? type.asString() : schema.has("enum") ? "string" : "object");
    }

    private JsonNode resolveReference(JsonNode schema) {
        if (!schema.has("$ref")) {
            return schema;
        }
        String reference = schema.get("$ref").asString();
        comparedSchemas.add(reference.substring(SCHEMA_PREFIX.length()));
        return document.requiredAt(reference.substring(1));
    }
}
