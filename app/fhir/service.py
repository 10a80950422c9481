"""Reading a result or a questionnaire as a bundle."""

from app.assessments import service as assessments
from app.db import Db
from app.fhir import predictions, reported
from app.fhir.elements import FhirBundle
from app.operations.tables import Identity
from app.questionnaires import service as questionnaires


def read_assessment(db: Db, assessment_id: str) -> FhirBundle:
    return predictions.bundle_of(assessments.read(db, assessment_id))


def read_questionnaire(db: Db, questionnaire_id: str) -> FhirBundle:
    return reported.bundle_of(questionnaires.read(db, questionnaire_id), demo=db.find(Identity, 1).demo)
