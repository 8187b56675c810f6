"""JaCoCo and Kover."""

from checks.coverage_ratchet.cases import Cases

cases = Cases()

POM = """<project><properties><p>0.9</p></properties><build><plugins><plugin>
<artifactId>jacoco-maven-plugin</artifactId><executions><execution><goals><goal>check</goal></goals>
<configuration><rules><rule><element>CLASS</element><limits><limit>
<minimum>0.8</minimum></limit></limits></rule></rules></configuration>
</execution></executions></plugin></plugins></build></project>"""
MISSED = "<value>MISSEDCOUNT</value><maximum>@@</maximum>"
cases.floor("pom.xml", POM.replace("<minimum>0.8</minimum>", MISSED), "0", "1")
cases.floor(
    "a/pom.xml",
    "<project><properties><p>@@</p></properties></project>",
    "0.9",
    "0.5",
    beside={"pom.xml": POM.replace("0.8", "${p}")},
)
cases.edit("defaults spelled", "pom.xml", POM, "<limit>", "<limit><counter>INSTRUCTION</counter>")
cases.edit(
    "counter changed",
    "pom.xml",
    POM,
    "<limit>",
    "<limit><counter>CLASS</counter>",
    "REMOVED :4 0.8",
)
cases.edit("element changed", "pom.xml", POM, "CLASS", "BUNDLE", "REMOVED :4 0.8")
cases.edit("jacoco.skip", "pom.xml", POM, "<p>", "<jacoco.skip>true</jacoco.skip><p>", "OFF :1 0.8")
cases.edit(
    "haltOnFailure",
    "pom.xml",
    POM,
    "<rules>",
    "<haltOnFailure>false</haltOnFailure><rules>",
    "OFF :3 0.8",
)
cases.edit("goal changed", "pom.xml", POM, "check", "report", "OFF :4 0.8")
cases.edit(
    "limit commented out",
    "pom.xml",
    POM,
    "<minimum>0.8</minimum>",
    "<!-- <minimum>0.8</minimum> -->",
    "REMOVED :4 0.8",
)
cases.edit(
    "entity declared",
    "pom.xml",
    POM,
    "<project>",
    '<!DOCTYPE p [<!ENTITY a "b">]><project>',
    "REMOVED :4 0.8",
)
cases.edit(
    "skip in a profile",
    "pom.xml",
    POM,
    "<build>",
    "<profiles><profile><properties><jacoco.skip>true</jacoco.skip>"
    "</properties></profile></profiles><build>",
)
cases.edit(
    "skip flag",
    "t.sh",
    "mvn verify",
    "verify",
    "verify -Djacoco.skip=true",
    "OFF :1 0.8",
    beside={"pom.xml": POM},
)
GRADLE = """plugins { id 'jacoco' }
def all = files.collect { f -> "${f}" } as List
jacocoTestCoverageVerification {
    violationRules {
        rule {
            limit {
                counter = 'LINE'
                minimum = 0.8
            }
        }
    }
}
"""
KTS = 'tasks.x {\n violationRules {\n  rule { limit { minimum = "0.80".toBigDecimal() } }\n }\n}\n'
cases.floor("build.gradle", GRADLE.replace("0.8", "@@"), "0.9", "0.85")
cases.floor(
    "build.gradle", "ext.n = @@\n" + GRADLE.replace("0.8", "n as BigDecimal"), "0.9", "0.85"
)
cases.floor("gradle/jacoco.gradle", GRADLE.replace("= 0.8", "@@"), "0.9", "0.85")
cases.floor(
    "gradle.properties",
    "n=@@\n",
    "0.9",
    "0.85",
    beside={"build.gradle": GRADLE.replace("0.8", "project.property('n')")},
)
cases.floor("build.gradle.kts", KTS.replace("0.80", "@@"), "0.9", "0.85")
cases.floor(
    "build.gradle.kts",
    "val n = BigDecimal(@@)\n" + KTS.replace('"0.80".toBigDecimal()', "n"),
    "0.9",
    "0.85",
)
cases.edit(
    "failOnViolation",
    "build.gradle",
    GRADLE,
    "Rules {",
    "Rules {\n failOnViolation = false",
    "OFF :5 0.8",
)
cases.edit(
    "isFailOnViolation",
    "build.gradle.kts",
    KTS,
    "Rules {",
    "Rules {\n isFailOnViolation = false",
    "OFF :3 0.80",
)
cases.edit(
    "rule disabled", "build.gradle", GRADLE, "rule {", "rule {\n enabled = false", "OFF :6 0.8"
)
cases.edit("gradle comment", "build.gradle", GRADLE, "minimum", "// minimum", "REMOVED :8 0.8")
cases.add(
    "groovy to kotlin",
    {"build.gradle": GRADLE.replace("LINE", "INSTRUCTION")},
    {"build.gradle": None, "build.gradle.kts": KTS},
)
KOVER = "kover {\n reports {\n  verify {\n   rule {\n    minBound(80)\n   }\n  }\n }\n}\n"
cases.floor("build.gradle.kts", KOVER.replace("80", "@@, CoverageUnit.BRANCH"))
cases.floor("build.gradle", KOVER.replace("minBound(80)", "bound { minValue = @@ }"))
cases.floor(
    "build.gradle.kts",
    KOVER.replace("minBound(80)", "maxBound(@@, CoverageUnit.LINE, AggregationType.MISSED_COUNT)"),
    "5",
    "9",
)
cases.ignored("build.gradle.kts", KOVER.replace("minBound(80)", "maxBound(@@)"))
cases.edit(
    "kover respelled", "build.gradle.kts", KOVER, "minBound(80)", "bound { minValue.set(80) }"
)
cases.edit(
    "kover count",
    "build.gradle.kts",
    KOVER,
    "80",
    "80, CoverageUnit.LINE, AggregationType.COVERED_COUNT",
    "REMOVED :5 80",
)
cases.edit(
    "kover disable", "build.gradle.kts", KOVER, "kover {", "kover {\n disable()", "OFF :2 80"
)
cases.edit(
    "kover rule disabled",
    "build.gradle.kts",
    KOVER,
    "rule {",
    "rule {\n disabled = true",
    "OFF :5 80",
)
cases.edit(
    "kover warns",
    "build.gradle.kts",
    KOVER,
    "verify {",
    "verify {\n warningInsteadOfFailure = true",
    "OFF :4 80",
)
cases.floor("build.gradle.kts", "kover.reports.verify.rule { minBound(@@) }\n")
cases.edit(
    "task disabled",
    "build.gradle",
    GRADLE,
    "plugins",
    "tasks.named('jacocoTestCoverageVerification') { enabled = false }\nplugins",
    "OFF :1 0.8",
)
cases.floor(
    "pom.xml",
    POM.replace("0.8", "${q}").replace(
        "<build>",
        "<profiles><profile><properties><q>@@</q></properties></profile></profiles><build>",
    ),
    "0.9",
    "0.5",
)
cases.add(
    "from Maven to Gradle",
    {"pom.xml": POM.replace("CLASS", "BUNDLE")},
    {"pom.xml": None, "build.gradle": "violationRules { rule { limit { minimum = 0.8 } } }"},
)

test_case = cases.as_test()
