"""Two solvers that pip installs, as members of a portfolio. Each returns its answer as lines of text."""

import highspy
import swiglpk as glp

GAP = 1e-4


def highs(instance, **options):
    solver = highspy.Highs()
    for name, value in {"output_flag": False, "threads": 1, "mip_rel_gap": GAP, **options}.items():
        solver.setOptionValue(name, value)
    solver.readModel(instance)
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return "s UNKNOWN"
    return f"s OPTIMUM FOUND\no {solver.getObjectiveValue()}"


def glpk(instance, time_limit=3600, pseudocosts=False, cuts=False):
    glp.glp_term_out(glp.GLP_OFF)
    problem, options = glp.glp_create_prob(), glp.glp_iocp()
    glp.glp_init_iocp(options)
    options.presolve, options.mip_gap, options.tm_lim = glp.GLP_ON, GAP, int(1000 * time_limit)
    options.br_tech = glp.GLP_BR_PCH if pseudocosts else glp.GLP_BR_DTH
    options.mir_cuts = options.gmi_cuts = int(cuts)
    end = glp.glp_read_lp(problem, None, instance) or glp.glp_intopt(problem, options)
    is_optimal = end == glp.GLP_EMIPGAP or (end == 0 and glp.glp_mip_status(problem) == glp.GLP_OPT)
    value = glp.glp_mip_obj_val(problem)
    glp.glp_delete_prob(problem)
    return f"s OPTIMUM FOUND\no {value}" if is_optimal else "s UNKNOWN"
