import { runShare } from '../share';

runShare(6, 6);
