"""Case studies: the KLaR paper's two modules, or the user's own, with the loaded model's true ranks."""

from klar_explorer.ui import case_view, frame, recovery_view

visit = frame.visit()
module = case_view.pick_module(visit.explorer, visit.search)
study = case_view.open_study(visit.explorer, module, visit.model)
case_view.show_study(study)
recovery_view.show_recovery(study, visit.device)
