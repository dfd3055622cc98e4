/* The findings of query/doctor/doctor.h as a query, for the Doctor pane. */
#ifndef BUDGETTOP_QUERY_DOCTOR_FINDINGS_H
#define BUDGETTOP_QUERY_DOCTOR_FINDINGS_H

#include "query/doctor/doctor.h"
#include "query/query.h"

/* Question: a struct checkup. Answer: a struct findings. */
extern const struct query query_findings;

#endif
